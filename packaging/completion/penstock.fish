complete --command penstock --exclusive --arguments '(__penstock_candidates)'

function __penstock_candidates
    set --local words (commandline --current-process --cut-at-cursor --tokenize)
    set --local current (commandline --current-token --cut-at-cursor)
    $words[1] --complete $words[2..] "$current" 2>/dev/null | string match --entire '' || __fish_complete_path "$current"
end
