"""What `regretlab verify` and `regretlab clean` call."""

from regretlab.workflow.cleaning import Cleaning, clean
from regretlab.workflow.verifying import Verification, verify

__all__ = ["Cleaning", "Verification", "clean", "verify"]
