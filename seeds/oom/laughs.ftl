laugh0 = ha
laugh1 = { laugh0 }{ laugh0 }
laugh2 = { laugh1 }{ laugh1 }
