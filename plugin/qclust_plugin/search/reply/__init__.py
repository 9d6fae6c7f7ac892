"""Writing the reply: the two shapes of a result, put among the JSON that the engine sent."""
