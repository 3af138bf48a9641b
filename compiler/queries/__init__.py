"""One module for each query. Each has `answer(model, query)`."""
