# The client knows its own words. Where it offers none, Bash completes files.
complete -o default -C 'byleave --complete' byleave
