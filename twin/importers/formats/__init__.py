"""One module for each format of input. `registry` lists them."""
