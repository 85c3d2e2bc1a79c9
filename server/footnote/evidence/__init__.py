"""What Claude is shown: documents, passages and their origins, the gate and the budget."""
