"""Values as a finding shows them: where two differ, and each as Python source."""
