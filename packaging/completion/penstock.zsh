#compdef penstock
local -a candidates=(${(f)"$($words[1] --complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
candidates=(${candidates/$'\t'/:})
_describe penstock candidates || _files
