complete -c byleave -a '(COMP_LINE=(commandline -cp) byleave --complete)'
