#compdef byleave
local -a offered=($(COMP_LINE="${words[1,CURRENT]}" byleave --complete))
compadd -a offered || _files
