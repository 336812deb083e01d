"""Resources with known defects, the diagnostics that they are due, and what strict mode owes."""
