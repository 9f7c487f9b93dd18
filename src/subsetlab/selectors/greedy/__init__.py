"""Forward selection by least squares. The selectors differ in what they try to explain."""
