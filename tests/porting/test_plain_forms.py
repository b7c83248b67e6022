"""A random program prints the same whether its port has Python's own subscripts and operators, or only the verbs."""

import ast
import contextlib
import io
import random

import pytest

from statclf.porting.port import Port

SETUP = """
set.seed(1)
n <- 6; s <- 2; k <- 3
x <- rnorm(n); y <- c(4, NA, 1, 7, 2, 9); z <- rep(NA, 6); w <- c(); v <- c(a = 1, b = 5, c = 2)
t1 <- rep("u", 6); m <- matrix(runif(18), 6, 3); m2 <- matrix(0, 6, 3, dimnames = list(NULL, c("a", "b", "c")))
d <- data.frame(a = runif(n), b = c(3, 1, NA, 8, 5, 5), g = c("p", "q", "p", "r", "q", "p"))
e <- read.csv(text = "a,b,g\\n0.5,1,p\\n1.5,NA,q\\n2,3,NA\\n-1,4,p\\n7,2,r\\n3,3,q")
h <- head(mtcars[, c("mpg", "wt")]); names(h) <- c("a", "b"); h$g <- c("p", "q", "q", "p", "r", "r")
l <- list(a = x, b = 2); l2 <- list(); r <- sample(6, 3)
same <- function(u) u
bump <- function(u) { u[2] <- 99; u }
peek <- function() x
"""
VECTORS = ["x", "y", "z", "w"]
FRAMES = ["d", "e", "h"]
SHOWN = [*VECTORS, *FRAMES, "v", "t1", "m", "m2", "l", "l2", "s", "k"]


class Program:
    def __init__(self, seed):
        self.draw = random.Random(seed)
        self.counters = []
        self.depth = 0

    def one(self, *forms):
        """One of the forms, in which each <word> is a random piece of that kind."""
        self.depth += 1
        pieces = self.draw.choice(forms[:3] if self.depth > 4 else forms).replace("»", "«").split("«")
        text = "".join(getattr(self, piece)() if place % 2 else piece for place, piece in enumerate(pieces))
        self.depth -= 1
        return text

    def name(self):
        return self.draw.choice(VECTORS)

    def table(self):
        return self.draw.choice(FRAMES)

    def column(self):
        return self.draw.choice("aab")

    def at(self):
        return self.draw.choice([*self.counters * 4, "1", "2", "3", "k", "n", "n - 1"])

    def number(self):
        return self.one(
            *("2", "s", "«at»", "0.5", "NA", "«name»[«at»]", "m[«at», 2]", "«table»$«column»[«at»]", "l$b", "v[2]"),
            *('«table»[«at», "«column»"]', "mean(«vector», na.rm = TRUE)", "length(«vector»)", "sum(«mask»)"),
            *("(«number» + «number»)", "(«number» * «number»)", "(«number» - 1)", "«number»^2", "(«number» / 4)"),
            *("(«at» %% 2)", "m2[«at», 1]", "(s * 1000)", "-«number»", "nrow(«frame»)"),
        )

    def vector(self):
        return self.one(
            *("«name»", "«table»$«column»", "m[, 2]", "«table»[, 1]", '«table»[["b"]]', "l$a", "(1:6)", "m2[, 3]"),
            *("(«vector» * 2)", "(«vector» + «vector»)", "(«number» - «vector»)", "«vector»^2", "abs(«vector»)"),
            *("ifelse(«mask», 1, 0)", "same(«name»)", "bump(«name»)", "peek()", "rev(«vector»)", "runif(n)"),
            *("sapply(1:n, function(j) x[j] * j)", "apply(m, 1, function(u) max(u) - u[1])"),
        )

    def mask(self):
        return self.one(
            *("(«name» > 1)", "is.na(«table»$b)", '(«table»$g == "p")', "(«vector» <= «number»)", "(!«mask»)"),
            *("(«mask» & «mask»)", "(«mask» | «mask»)", "(«vector» != 3)", '(«table»$g %in% c("p", "r"))'),
        )

    def rows(self):
        return self.one("r", "-r", "«mask»", "1:3", "-1", "c(2, 5)", "which(«mask»)", "«at»", "2:k", "c(TRUE, FALSE)")

    def frame(self):
        return self.one(
            *("«table»", "«table»[«rows», ]", "subset(«table», «mask»)", "«table»[6:1, ]", "na.omit(«table»)"),
            *('«table»[, c("b", "a")]', "«table»[, -3]", "«table»[«rows», 1:2]", "transform(«table», b = a * 2)"),
        )

    def statement(self):
        return self.one(
            *("«name»[«at»] <- «number»", "s <- «number»", "«name» <- «vector»", "«name» <- «name»", "k <- 2"),
            *("«name»[«mask»] <- «number»", "«name»[«rows»] <- 0", "z[«at»] <- «at» > 2", 't1[«rows»] <- "v"'),
            *("m[«at», 2] <- «number»", "m[, 1] <- «vector»", "m[«at», ] <- 1:3", "m2[«at», 1] <- «number»"),
            *("«table»$«column» <- «vector»", "«table»$«column»[«rows»] <- «number»", "«table»$new <- «number»"),
            *('«table»[«rows», "«column»"] <- «number»', "«table» <- «table»", "«table» <- «table»[6:1, ]"),
            *("d$b[is.na(d$b)] <- «number»", "l$a <- «name»", "l$a[«at»] <- «number»", "l2[[«at»]] <- «vector»"),
            *("l <- list(a = «name», b = s)", "w <- c()", "w[«at»] <- «number»", "v[«at»] <- 3", "m2 <- m2 * 2"),
            *("print(«vector»[«rows»])", "print(«frame»)", "print(«mask»)", "print(«number»)", "print(«vector»)"),
            *("«loop»",) * 6,
            *("if (isTRUE(«number» > 1)) { «statement» } else { «statement» }", "(function() { «statement» })()"),
        )

    def loop(self):
        counter = "ij"[len(self.counters) % 2]
        values = self.draw.choice(["1:n", "1:3", "2:k", "seq_along(x)", "1:nrow(d)", "1:length(y)", "c(1, 4)", "3:1"])
        self.counters.append(counter)
        body = "; ".join(self.statement() for _ in range(self.draw.randint(1, 3)))
        self.counters.pop()
        return f"for ({counter} in {values}) {{ {body} }}"


def outputs(script, verbs_only):
    """What each statement prints, up to the first that raises an error."""
    found = []
    names = {}
    for statement in ast.parse(Port.of(script, verbs_only=verbs_only).script()).body:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            try:
                exec(compile(ast.Module([statement], []), "port", "exec"), names)
            except Exception as error:
                return "".join(found), error
        found.append(printed.getvalue())
    return "".join(found), None


def script_of(seed):
    program = Program(seed)
    return SETUP + "\n".join([*(program.statement() for _ in range(5)), *SHOWN])


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(60))
def test_both_ports_print_the_same(seed):
    plain, plain_error = outputs(script_of(seed), verbs_only=False)
    verbs, verbs_error = outputs(script_of(seed), verbs_only=True)
    # The plain form may raise an error where R reads past an end, or recycles.
    assert verbs_error or isinstance(plain_error, IndexError | KeyError | ValueError | None)
    shared = min(len(plain), len(verbs)) if plain_error or verbs_error else None
    # Whether NaN times NA is the one or the other depends on the processor, and R leaves that open too.
    assert plain[:shared].replace("] NaN\n", "] NA\n") == verbs[:shared].replace("] NaN\n", "] NA\n")
