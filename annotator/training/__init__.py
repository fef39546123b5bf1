"""Training the models that Nomena ships."""
