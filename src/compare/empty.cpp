// Keeps the layer's target alive until it has sources.
