"""What is waiting or in flight, one visit, what can go wrong with it, and when it may go."""
