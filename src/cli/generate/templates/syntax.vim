" Vim syntax for rgs, made by `rgs --generate vim` from the declarations.

if exists('b:current_syntax')
  finish
endif
let s:cpo = &cpo
set cpo&vim

syntax iskeyword @,48-57,_,.,192-255
syntax case match
" Nothing that is coloured goes on past its line.
syntax sync maxlines=1

" Of two that start at the same place, the later wins.
syntax match rgsOperator /[-+*/%^:|&!<>=]/
syntax match rgsFormula /\~/
syntax match rgsCall /\<\k\+\ze(/ contains=rgsCommand,rgsFunction
" A command without its parentheses.
syntax match rgsCall /\%(\%(^\|[;{]\)\s*\%(\k\+\s*=\s*\)\=\)\@80<=\<\k\+\>\ze\%(\s*\%($\|[;#}]\)\|\s\+\%(\%(and\|or\|in\)\>\)\@!\%(\k\|["'`([]\|![^=]\|-\S\)\)/ contains=rgsCommand
syntax match rgsCommand contained /\<\%(@COMMANDS@\)\>/
syntax match rgsFunction contained /\<\%(np\.\|numpy\.\)\=\%(@FUNCTIONS@\)\>/

syntax match rgsOption /\%(\%(^\|[;{]\)\s*\)\@80<!\<\k\+\ze\s*==\@!/
syntax match rgsChoice /\%(\<@OPTION@\s*=\s*\)\@30<=\<\%(@CHOICES@\)\ze\s*\%($\|[,;#)}]\)/

syntax match rgsKeyword /\<\%(@RESERVED@\)\>/
syntax match rgsKeyword /\<function\ze\s\+\k\+\s*(/ nextgroup=rgsDefined skipwhite
syntax match rgsDefined contained /\k\+/
syntax match rgsKeyword /\<exercise\ze\s\+["']\|\<solution\ze\s*{/
syntax match rgsConstant /\<\%(@CONSTANTS@\)\>/
syntax match rgsNumber /\<\%(\d\+\.\=\d*\|\.\d\+\)\%([eE][-+]\=\d\+\)\=\>/
syntax match rgsQuotedName /`\%(``\|[^`]\)*`\=/
syntax region rgsString start=/\z(["']\)/ skip=/\\./ end=/\z1\|$/ contains=rgsEscape
syntax match rgsEscape contained /\\[nt\\"']/

syntax match rgsComment /#.*/ contains=@Spell
syntax match rgsProse /#'.*/ contains=rgsVerbatim,rgsValue,@Spell
" Code, escaped braces, and TeX's.
syntax match rgsVerbatim contained transparent contains=NONE /\%(\\\a\+\|[_^]\)\%({[^{}]*}\)\+\|\\.\|`[^`]*`/
syntax region rgsValue contained oneline keepend matchgroup=rgsBrace start=/{/ end=/}/
      \ contains=rgsOperator,rgsCall,rgsOption,rgsKeyword,rgsConstant,rgsNumber,rgsQuotedName,rgsString

highlight default link rgsOperator Operator
highlight default link rgsFormula Special
highlight default link rgsCommand Statement
highlight default link rgsFunction Function
highlight default link rgsDefined Function
highlight default link rgsOption Type
highlight default link rgsChoice Constant
highlight default link rgsKeyword Keyword
highlight default link rgsConstant Boolean
highlight default link rgsNumber Number
highlight default link rgsQuotedName Identifier
highlight default link rgsString String
highlight default link rgsEscape SpecialChar
highlight default link rgsComment Comment
highlight default link rgsProse SpecialComment
highlight default link rgsBrace Delimiter

let b:current_syntax = 'rgs'
let &cpo = s:cpo
unlet s:cpo
