"""What an outcome means: its result without noise, its failure, and what the entropy oracle sees."""
