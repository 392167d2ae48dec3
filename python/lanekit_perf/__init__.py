"""What scripts/sweep, report, tune and isa-report run. Not a public interface."""
