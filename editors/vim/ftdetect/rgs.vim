autocmd BufNewFile,BufRead *.rgs set filetype=rgs
