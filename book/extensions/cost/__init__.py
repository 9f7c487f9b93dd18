"""What our code costs in time, beside other implementations."""
