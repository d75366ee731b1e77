"""Reports, LaTeX snippets and notebook displays."""
