# Files as R reads them, with nothing tidied: layouts, quotes, types, and each argument.
d <- read.csv(text = "id,name,score\n1,Ann,3.5\n2,Bob,4.25\n3,Cy,5"); d; mean(d$score); str(d)
d <- read.csv(text = "a,b\n1,2\n3,4"); d
d <- read.csv(text = "größe,naïve x\n1,é", encoding = "UTF-8"); names(d)
d <- read.csv(text = "\"\",\"x\",\"g\"\n\"1\",2.5,\"a\"\n\"2\",3,\"b\""); d; d$X
d <- read.csv(text = "\"\",\"x\",\"g\"\n\"p\",2.5,\"a\"\n\"q\",3,\"b\"", row.names = 1); d; rownames(d); d$x
d <- read.csv(text = "k,x\n10,1\n20,2", row.names = 'k'); d; d['20', ]
d <- read.csv(text = "x,k\n1,u\n2,v", row.names = 2); d
d <- read.csv(text = "x\n1\n2", row.names = c('a', 'b')); d
d <- read.csv(text = "x,y\nr1,1,2\nr2,3,4"); d; d$x
d <- read.csv(text = "x,y\nr1,1,2\nr2,3,4", row.names = NULL); d
d <- read.csv(text = "x,y\n1,2,\n3,4,"); d
d <- read.csv(text = "x,y,\n1,2,\n3,4,"); d; sapply(d, class)
d <- read.csv(text = "a,b,c\n1,x,2\n2\n3,y"); d; d$b
d <- read.csv(text = "a,b\n\n1,2\n\n\n3,4\n"); dim(d)
d <- read.csv(text = "a,b\n1,2\n\n3,4\n", blank.lines.skip = FALSE); d
d <- read.csv(text = "a\n1\n\n3"); d
d <- read.csv(text = "a\n1\n\n3", blank.lines.skip = FALSE); d$a
d <- read.csv(text = "a,b\n1,2\n,\n,"); d; colSums(is.na(d))
d <- read.csv(text = "Report 2020\nby me\na,b\n1,2", skip = 2); d
d <- read.csv(text = "Report,,\na,b,c\n1,2,3"); d
d <- read.csv(text = "1,a\n2,b", header = FALSE); d
d <- read.csv(text = "1,2.5\n2,3"); d
d <- read.csv(text = "1,a\n2,b", header = F, col.names = c('the id', 'g')); d
d <- read.csv(text = "x,y\n1,a", col.names = c('p', 'q')); d
d <- read.csv(text = "1\n1\n1\n1\n1\n2,3", header = FALSE, col.names = paste0('V', 1:2)); d
d <- read.csv(text = "first name,2nd,a-b,a,a,%,if,_u\n1,2,3,4,5,6,7,8"); names(d)
d <- read.csv(text = "first name,2nd, pad \n1,2,3", check.names = FALSE); names(d); d$`first name`
d <- read.csv(text = "m,hp\n1,100\n2,?", header = T, na.strings = '?', stringsAsFactors = T); dim(na.omit(d))
d <- read.csv(text = "a,b\nx,\n,NA\nN/A,3", na.strings = c('', 'NA', 'N/A')); d
d <- read.csv(text = "a,b\nx,\n,NA\nNA,3"); d; is.na(d$a); table(d$a)
d <- read.csv(text = "a,b\n-99,1.5\n2,-99", na.strings = -99); d
d <- read.csv(text = "country,n\nNA,1\nUS,2", na.strings = ''); d$country
d <- read.csv(text = "a,b\n1, ?\n2, x", na.strings = ' ?'); d
d <- read.csv(text = "39, State-gov, 77516, <=50K\n50, ?, 83311, >50K", header = FALSE); d$V2; d$V3
d <- read.csv(text = "39, State-gov, 77516, <=50K\n50, ?, 83311, >50K", header = FALSE, strip.white = TRUE, na.strings = '?'); d$V2
d <- read.csv(text = "a ,b \n1 ,x \n2 ,y "); sapply(d, class); d$b
d <- read.csv(text = "a,b,c,d\nT,TRUE,true,F\nF,,false,F"); d; sapply(d, class)
d <- read.csv(text = "sex\nF\nF", tryLogical = FALSE); d$sex
d <- read.csv(text = "a,b,c,d,e\n1e3,007,+5,.5,0x1F\n2E-2,010,-6,5.,0x2"); d; sapply(d, class)
d <- read.csv(text = "a,b\nInf,NaN\n-Inf,1"); d; is.nan(d$b)
d <- read.csv(text = "id,n\n3000000000,2147483647\n12345678901234567890,1"); d; sapply(d, class)
d <- read.csv(text = "id\n3000000000\n1"); class(d$id); d
d <- read.csv(text = "p,q\n\"$1,200\",5%\n\"$30\",10%"); as.numeric(gsub('[$,]', '', d$p)); d$q
d <- read.csv(text = "n\n\"1,200\"\n\"3,400\""); d$n
d <- read.csv(text = "\"a\",\"b\"\n\"1\",\"2.5\"\n\"3\",\"\""); d; class(d$a)
d <- read.csv(text = "t,n\n\"He said \"\"hi\"\"\",1\n\"a, b\",2"); d$t
d <- read.csv(text = "t,n\n\"two\nlines\",1\nx,2"); d$t; nrow(d)
d <- read.csv(text = "t,n\nJohn \"Jack\" Doe,1\nO'Neil,2"); d$t
d <- read.csv(text = "t,n\n5\" nail,1\n6\" nail,2", quote = ''); d$t
d <- read.csv(text = "a,b\n1, \"x, y\"\n2, \"z\""); d$b
d <- read.csv(text = "a,b\n1,'x, y'", quote = "'"); d
d <- read.csv(text = "p,n\n\"C:\\dir\\\",1"); d$p
d <- read.csv(text = "a,b\n#1,x\n2,y#z"); d
d <- read.csv(text = "# made by me\na,b\n1,x # note\n# gone\n2,\"#y\"", comment.char = '#'); d$b
d <- read.csv2(text = "a;b\n1,5;x\n2,25;y"); d; sum(d$a)
d <- read.csv2(text = "a;b\n1.5;x\n2.25;y"); d$a
d <- read.csv(text = "a;b\n1.5;x\n2.25;y", sep = ';'); d$a
d <- read.csv(text = "a;b\n1;x\n2;y"); d
d <- read.csv(text = "a;b\n1,5;x", sep = ';', dec = ','); d
d <- read.csv2(text = "a;b\n1.5;x", dec = '.', stringsAsFactors = TRUE); str(d)
d <- read.csv2(text = "sep=;\na;b\n1;2", skip = 1); d
d <- read.table(text = "a|b\n1|x y", sep = '|', header = TRUE); d
d <- read.delim(text = "a\tb c\n1\tx y\n2\t"); d
d <- read.delim2(text = "a\tb\n1,5\tx"); d
d <- read.csv(text = "a\tb\n1\tx", sep = '\t'); d
d <- read.delim(text = "1\tx\n2\ty", header = FALSE, stringsAsFactor = TRUE); levels(d$V2)
d <- read.table(text = "  x   y\n 1  2.5\n10\t3  ", header = TRUE); d
d <- read.table(text = "x y\n1 2"); d
d <- read.table(text = "\"x\" \"g\"\n\"1\" 2.5 \"a b\"\n\"2\" 3 \"c \\\"d\\\"\""); d
d <- read.table(text = "# head\nx y\n1 2 # c\n\n3 4", head = T); d
d <- read.table(text = "1 'a b'\n2 it's", col.names = c('n', 't')); d$t
d <- read.table(text = "1 2 3\n4 5\n6", fill = TRUE); d
d <- read.table(text = "18.0 8 ?  \"chevy malibu\"\n15.0 8 165.0\t\"buick\"", na.strings = '?'); d
d <- read.table(text = "a b\n1 #2", header = TRUE, comment.char = ''); d
d <- read.table(text = "a b c\n1  3", sep = ' ', header = TRUE); d
d <- read.table(text = "1 2\n3 4\n1 2\n3 4\n1 2\n3 4 note here", flush = TRUE); dim(d)
d <- read.table(text = "x y\n1,5 .\n2,5 3", header = TRUE, dec = ',', na.strings = '.'); d
d <- read.table(text = "a line, here\nanother one", sep = '\n'); d$V1
d <- read.csv(text = "zip,n\n01234,1\n00501,2", colClasses = c('character', 'numeric')); str(d)
d <- read.csv(text = "zip,n\n01234,1", colClasses = c(zip = 'character')); d$zip; class(d$n)
d <- read.csv(text = "a,b,c\n1,2,3", colClasses = c('NULL', NA, NA)); d
d <- read.csv(text = "a,b\n10,x\n2,y", colClasses = 'factor'); levels(d$a)
d <- read.csv(text = "day,n\n2020-01-31,1\n2020-02-29,2", colClasses = c('Date', 'integer')); d; class(d$day)
d <- read.csv(text = "a,b,c,d\n1,2,3,4", colClasses = c('character', 'numeric')); sapply(d, class)
d <- read.csv(text = "a,b\ntrue,1\nfalse,2", colClasses = list(a = 'logical')); d$a
d <- read.csv(text = "a,b,c\n1,2,x", colClasses = c(rep('numeric', 2), 'factor')); str(d)
d <- read.csv(text = "a,b\nx,y\nz,w", as.is = TRUE); sapply(d, class)
d <- read.csv(text = "a,b\nx,y\nz,w", as.is = FALSE); sapply(d, class)
d <- read.csv(text = "a,b\nx,y\nz,w", as.is = 'a'); sapply(d, class)
d <- read.csv(text = "g,y\nb,1\n,2\na,3\nNA,4", stringsAsFactors = TRUE); levels(d$g); summary(d$g)
d <- read.csv(text = "a\n1\n2\n3\nTotal", nrows = 3); sum(d$a)
d <- read.csv(text = "a,b\n1,2\n3,4\nSource: \"me", nrow = 2); d
d <- read.csv(text = "a,b"); dim(d); d
d <- read.csv(text = "a,b\n1,\n2,NA"); class(d$b); summary(d)
d <- read.csv(text = "day,t\n2020-01-31,10:30"); sapply(d, class)
d <- read.csv(text = "h,w\ncm,kg\n170,65\n180,80"); mean(as.numeric(d$h[-1]))
d <- read.csv(text = "y,x,g\n1,1,a\n3,2,b\n2,3,a\n6,4,b\n5,,a\n7,7,a"); coef(lm(y ~ x + g, d))
read.csv(text = c("a,b", "1,2"))
read <- function(text, ...) read.csv(text = text, ...); read("a\n?\n1.5", na.strings = "?")
d <- read.csv(text = "Salary,Age\n1.5,2\n3,4"); d$Sal; d$absent
