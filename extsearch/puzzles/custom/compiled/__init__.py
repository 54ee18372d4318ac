"""The compiled form: a definition with `state_fields`, in ordinary Python, at full speed.

    form, layout, sampling      the Form, how a state is packed, and how a shape is chosen
    interpreter                 the same kernels without compiling: the fallback and the oracle
    linking, drivers            the kernels around the user's compiled functions
    translation                 from one function to machine code; start reading there

The translator is one class, built up in layers, each of which uses those before it:

    writer, flow, calls, operators, expressions, statements

and it draws on:

    sources                     a function's syntax tree
    inputs, tables              what the code reads from the definition, and that data in memory
    kinds, frames               what is known of a value, and of an inlined call
    arithmetic, memory          numbers and collections as machine words
    library, entries            Python's built-ins, and the call of each function, in Python
    primitives                  what those two are built from
    output                      from the statements written to source text
"""
