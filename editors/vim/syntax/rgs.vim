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
syntax match rgsCommand contained /\<\%(allocate\|anova\|assert\|boost\|bootstrap\|check\|clock\|compare\|confusion\|contrasts\|corr\|count\|cov\|crosstab\|cv\|datasets\|default\|derive\|describe\|design\|distinct\|done\|drop\|dropna\|effects\|ends\|enet\|equation\|estimate\|exercise\|explain\|filter\|forest\|gam\|glm\|grid\|head\|help\|hint\|history\|huber\|importance\|influence\|iv\|join\|keep\|knn\|lasso\|load\|logit\|longer\|ls\|means\|mixed\|names\|ncol\|next\|normal\|nrow\|ols\|pairs\|panels\|pca\|pcr\|plot\|pls\|poisson\|polyorder\|predict\|print\|quantreg\|quit\|reconstruct\|rename\|resume\|ridge\|sample\|save\|scan\|score\|seed\|select\|seq\|set\|solution\|sort\|source\|split\|stack\|starts\|summarize\|summary\|svr\|table\|tail\|terms\|test\|tree\|tune\|undo\|uniform\|update\|use\|vcov\|vif\|wider\|wls\)\>/
syntax match rgsFunction contained /\<\%(np\.\|numpy\.\)\=\%(C\|I\|Q\|abs\|bs\|case\|ceil\|center\|contains\|cos\|cumsum\|cut\|date\|day\|diff\|exp\|factor\|fill\|first\|floor\|format\|hour\|ifelse\|is_na\|lag\|last\|length\|log\|log10\|log1p\|log2\|lower\|lump\|max\|mean\|median\|min\|month\|n\|ns\|number\|offset\|paste\|pchisq\|pf\|pmax\|pmin\|pnorm\|poly\|pt\|qchisq\|qf\|qnorm\|qt\|quantile\|quarter\|rank\|recode\|replace\|round\|row\|s\|scale\|sd\|sin\|sqrt\|standardize\|substr\|sum\|tan\|text\|upper\|var\|week\|weekday\|year\)\>/

syntax match rgsOption /\%(\%(^\|[;{]\)\s*\)\@80<!\<\k\+\ze\s*==\@!/
syntax match rgsChoice /\%(\<adjust\s*=\s*\)\@30<=\<\%(bonferroni\|holm\|none\|tukey\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<by\s*=\s*\)\@30<=\<\%(adj_r2\|aic\|bic\|cp\|cv\|p\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<dates\s*=\s*\)\@30<=\<\%(dmy\|mdy\|ymd\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<family\s*=\s*\)\@30<=\<\%(binomial\|gamma\|gaussian\|negbin\|poisson\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<hierarchy\s*=\s*\)\@30<=\<\%(none\|strong\|weak\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<interval\s*=\s*\)\@30<=\<\%(auto\|both\|confidence\|none\|prediction\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<kernel\s*=\s*\)\@30<=\<\%(linear\|poly\|rbf\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<kind\s*=\s*\)\@30<=\<\%(anti\|auto\|bar\|box\|coef\|density\|effect\|event\|fit\|full\|hist\|inner\|left\|leverage\|line\|penalty\|qq\|residuals\|roc\|scale\|steps\|surface\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<link\s*=\s*\)\@30<=\<\%(cloglog\|identity\|inverse\|log\|logit\|probit\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<log\s*=\s*\)\@30<=\<\%(none\|x\|xy\|y\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<method\s*=\s*\)\@30<=\<\%(backward\|best\|both\|corr\|forward\|pearson\|spearman\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<order\s*=\s*\)\@30<=\<\%(dmy\|mdy\|ymd\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<rule\s*=\s*\)\@30<=\<\%(min\|one_se\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<se\s*=\s*\)\@30<=\<\%(classic\|hac\|hc0\|hc1\|hc2\|hc3\|none\|quasi\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<shares\s*=\s*\)\@30<=\<\%(column\|row\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<times\s*=\s*\)\@30<=\<\%(hm\|ms\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<type\s*=\s*\)\@30<=\<\%(1\|2\|3\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<units\s*=\s*\)\@30<=\<\%(model\|response\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<unseen\s*=\s*\)\@30<=\<\%(error\|missing\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<view\s*=\s*\)\@30<=\<\%(2d\|3d\)\ze\s*\%($\|[,;#)}]\)/
syntax match rgsChoice /\%(\<weighting\s*=\s*\)\@30<=\<\%(distance\|uniform\)\ze\s*\%($\|[,;#)}]\)/

syntax match rgsKeyword /\<\%(and\|else\|for\|if\|in\|not\|or\|repeat\)\>/
syntax match rgsKeyword /\<function\ze\s\+\k\+\s*(/ nextgroup=rgsDefined skipwhite
syntax match rgsDefined contained /\k\+/
syntax match rgsKeyword /\<exercise\ze\s\+["']\|\<solution\ze\s*{/
syntax match rgsConstant /\<\%(FALSE\|False\|NA\|TRUE\|True\|false\|true\)\>/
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
