"""What the methods, the readers and the study agree on: tasks, targets, scaling and ties."""
