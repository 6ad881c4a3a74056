#!/usr/bin/env bash
# manual.sh PROGRAM PAGE.gz: makes the man page from the program's own help.
set -euo pipefail
program=$1

# A command's help as roff. Its usage is the second line, and options and examples are indented.
as_roff() {
    sed -E -e 's/\\/\\e/g; s/…/.../; s/-/\\-/g; s/^[.'\'']/\\\&&/' \
        -e '1d; /^$/d; 2s/^ *(.*)/.SS "\1"/' \
        -e 's/^([A-Z][a-z ,]*):$/.PP\n.I "\1"/' \
        -e 's/^  (irisbatch .*)/.IP\n\1/' \
        -e 's/^  ((\\-., )?\\-\\-[^ ]*( [^ ]+)?)  +/.TP\n\\fB\1\\fR\n/' \
        -e 's/^[A-Z].*/.PP\n&/' -e 's/^ +//'
}

{
    cat <<END
.TH IRISBATCH 1 "" "$("$program" --version)"
.nh
.ad l
.SH NAME
irisbatch \\- $("$program" help | sed -n '1s/\.$//p')
.SH SYNOPSIS
.B irisbatch
COMMAND [OPTION...]
.SH DESCRIPTION
Results go to standard output, and progress and messages to standard error.
A GALLERY is a NumPy .npz file, or a folder of another tool's templates.
.SH COMMANDS
END
    for command in $("$program" help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'); do
        "$program" help "$command" | as_roff
    done
    cat <<END
.SH EXIT STATUS
0 when done, 1 after a failure, and 2 for wrong usage.
.SH SEE ALSO
The manual, in share/doc/irisbatch beside this page's share/man.
END
} | gzip -9n >"$2"
