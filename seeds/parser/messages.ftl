### A library's catalogue

## Loans

# Shown above the list.
# $name is the reader.
welcome = Hello, { $name }!
search =
    .placeholder = Title or author
    .hint = Press { "{" }Enter{ "}" }
