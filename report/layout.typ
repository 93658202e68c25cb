// Everything that differs between the HTML page and the PDF.
#let either(web, paper) = context if target() == "html" { web() } else { paper() }
#let div(class, body) = html.elem("div", attrs: (class: class), body)
#let accent = rgb("#0072B2")

#let style(body) = {
  set text(lang: "en", region: "gb")
  set heading(numbering: (chapter, ..rest) => if rest.pos() == () { [#chapter] })
  either(
    () => {
      html.elem("style", read("style.css"))
      // As drawings, since few phones have a font that can set sums, tall brackets and accents.
      show math.equation.where(block: true): it => either(
        () => div("scroll formula", html.frame(it)),
        () => it,
      )
      body
    },
    () => {
      set page(margin: (x: 2.1cm, y: 2.2cm), numbering: "1")
      set text(size: 10.5pt)
      set par(justify: true)
      show link: set text(accent)
      show heading: it => block(above: 1.4em, below: 0.8em, {
        if it.level == 1 and it.numbering != none { counter(heading).display() + h(0.5em) }
        it.body
      })
      show figure.caption: it => align(left, text(size: 9.5pt, it))
      show figure: set block(above: 1.4em, below: 1.4em)
      body
    },
  )
}

#let drawn(inline) = either(() => box(html.frame(inline)), () => inline)

#let new-page = either(() => none, () => pagebreak(weak: true))

#let question(body) = either(
  () => html.elem("blockquote", body),
  () => block(stroke: (left: 2pt + accent), inset: (left: 10pt, y: 4pt), emph(body)),
)

#let note(body) = either(() => div("note", body), () => text(size: 9pt, body))

#let code(text) = either(
  () => raw(text, block: true),
  () => block(fill: luma(245), inset: 7pt, width: 100%, {
    set par(justify: false)
    show raw: set std.text(size: 7.5pt)
    raw(text, block: true)
  }),
)

// A listing too long to print is folded in the page, and attached to the PDF.
#let listing(name, text) = if text.split("\n").len() <= 60 { code(text) } else {
  either(
    () => html.elem("details", html.elem("summary", name) + raw(text, block: true)),
    () => [This listing is long, so it is attached to the PDF as #raw(name).#pdf.attach(name, bytes(text))],
  )
}

#let pictures(figures, narrow) = {
  let part(file) = image(file, alt: file, width: if narrow { 100% } else { 88% })
  let all = for (files, caption) in figures {
    for file in files.slice(0, -1) { figure(part(file), numbering: none) }
    figure(part(files.last()), caption: caption)
  }
  if narrow { either(() => div("column", all), () => columns(2, all)) } else { all }
}

#let drawing(body) = either(() => div("scroll drawing", html.frame(body)), () => block(body))

#let unbroken(body) = either(() => div("claim", body), () => block(breakable: false, above: 1.6em, body))

#let badge(word, colour) = either(
  () => html.elem("span", attrs: (class: "badge", style: "background: " + colour.to-hex()), word),
  () => box(fill: colour, inset: (x: 4pt), outset: (y: 3pt), radius: 2pt, text(white, strong(word))),
)

#let ruled-table(header, rows, numeric: false) = {
  let cells = (table.header(..header.map(strong)), ..rows.flatten())
  either(
    () => div(if numeric { "scroll numeric" } else { "scroll" }, table(columns: header.len(), ..cells)),
    () => {
      set text(size: 9pt)
      set par(justify: false)
      table(
        columns: range(header.len()).map(i => if i == 1 { 1fr } else { auto }),
        align: (x, _) => if numeric and x > 1 { right } else { left },
        stroke: (_, y) => (top: if y < 2 { 0.6pt } else { 0.3pt + luma(215) }, bottom: 0.6pt),
        inset: (x: 5pt, y: 4pt),
        ..cells,
      )
    },
  )
}

#let noted-table(data, numeric: false) = {
  ruled-table(data.header, data.rows, numeric: numeric)
  if data.notes != () { note(data.notes.join(" ")) }
  parbreak()
}
