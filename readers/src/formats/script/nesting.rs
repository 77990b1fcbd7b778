//! What is open at a point of a script, and what may come next there. That is enough of the grammar
//! to tell a division from a regular expression.

/// What may come next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Next {
    Statement,
    Operand,
    /// A value has just ended, so `/` divides.
    Operator,
    /// After `=>`: an operand, but `{` opens a block.
    ArrowBody,
    /// After `default`: an operand, but a function or a class is a declaration.
    Exported,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Open {
    /// The bracket of `if`, `for`, `while` or `with`, which a statement follows.
    Condition,
    /// The `${` of a template.
    Substitution,
    Block,
    /// The block of a function or a class that is a value.
    Body,
    /// Any other bracket, or an object.
    Value,
    /// A function or a class that is a value, up to its body.
    Head,
    /// A `?`, up to its `:`.
    Question,
}

#[derive(Default)]
pub(super) struct Nesting(Vec<Open>);

impl Nesting {
    pub(super) fn depth(&self) -> usize {
        self.0.len()
    }

    pub(super) fn is_in(&self, open: Open) -> bool {
        self.0.last() == Some(&open)
    }

    pub(super) fn open(&mut self, open: Open) -> Next {
        self.0.push(open);
        if matches!(open, Open::Block | Open::Body) { Next::Statement } else { Next::Operand }
    }

    /// Takes a `{` that comes where `next` may.
    pub(super) fn brace(&mut self, next: Next) -> Next {
        let open = match next {
            Next::Operand | Next::Exported => Open::Value,
            _ if self.0.pop_if(|open| *open == Open::Head).is_some() => Open::Body,
            _ => Open::Block,
        };
        self.open(open)
    }

    /// Takes a `:`, which follows a `?`, a key, a label or a `case`.
    pub(super) fn colon(&mut self) -> Next {
        // There `class` or `function` was a key.
        self.0.pop_if(|open| *open == Open::Head);
        match self.0.pop_if(|open| *open == Open::Question) {
            Some(_) => Next::Operand,
            None => self.semicolon(),
        }
    }

    pub(super) fn semicolon(&self) -> Next {
        match self.0.last() {
            None | Some(Open::Block | Open::Body) => Next::Statement,
            _ => Next::Operand,
        }
    }

    /// Closes the innermost bracket. There is no answer if a template goes on after it.
    pub(super) fn close(&mut self) -> Option<Next> {
        while self.0.pop_if(|open| matches!(open, Open::Head | Open::Question)).is_some() {}
        match self.0.pop() {
            Some(Open::Substitution) => None,
            Some(Open::Condition | Open::Block) => Some(Next::Statement),
            _ => Some(Next::Operator),
        }
    }
}
