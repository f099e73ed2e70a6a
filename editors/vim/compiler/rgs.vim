" :make checks the script without running it, and puts its faults in the quickfix list.

if exists('current_compiler')
  finish
endif
let current_compiler = 'rgs'

CompilerSet makeprg=rgs\ --check\ %:S
CompilerSet errorformat=%f:%l:%c:\ %trror:\ %m,%f:\ %trror:\ %m
