"""What any learner needs. docs/architecture.md says how the modules fit."""
