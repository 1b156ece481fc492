"""Train the main-text model: python -m training CORPUS"""
