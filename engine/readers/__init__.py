"""Every kind of input, as a stream of batches of records. `opening.open_input` imports the reader that it needs."""
