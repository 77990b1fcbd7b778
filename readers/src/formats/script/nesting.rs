//! What is open at a point of a script, and what may come next there. That is enough of the grammar
//! to tell a division from a regular expression.

/// What may come next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MayFollow {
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
pub(super) enum OpenPart {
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
pub(super) struct Nesting(Vec<OpenPart>);

impl Nesting {
    pub(super) fn depth(&self) -> usize {
        self.0.len()
    }

    pub(super) fn is_in(&self, open: OpenPart) -> bool {
        self.0.last() == Some(&open)
    }

    pub(super) fn open(&mut self, open: OpenPart) -> MayFollow {
        self.0.push(open);
        if matches!(open, OpenPart::Block | OpenPart::Body) {
            MayFollow::Statement
        } else {
            MayFollow::Operand
        }
    }

    /// Takes a `{` that comes where `next` may.
    pub(super) fn brace(&mut self, next: MayFollow) -> MayFollow {
        let open = match next {
            MayFollow::Operand | MayFollow::Exported => OpenPart::Value,
            _ if self.0.pop_if(|open| *open == OpenPart::Head).is_some() => OpenPart::Body,
            _ => OpenPart::Block,
        };
        self.open(open)
    }

    /// Takes a `:`, which follows a `?`, a key, a label or a `case`.
    pub(super) fn colon(&mut self) -> MayFollow {
        // There `class` or `function` was a key.
        self.0.pop_if(|open| *open == OpenPart::Head);
        match self.0.pop_if(|open| *open == OpenPart::Question) {
            Some(_) => MayFollow::Operand,
            None => self.semicolon(),
        }
    }

    pub(super) fn semicolon(&self) -> MayFollow {
        match self.0.last() {
            None | Some(OpenPart::Block | OpenPart::Body) => MayFollow::Statement,
            _ => MayFollow::Operand,
        }
    }

    /// Closes the innermost bracket. There is no answer if a template goes on after it.
    pub(super) fn close(&mut self) -> Option<MayFollow> {
        while self.0.pop_if(|open| matches!(open, OpenPart::Head | OpenPart::Question)).is_some() {}
        match self.0.pop() {
            Some(OpenPart::Substitution) => None,
            Some(OpenPart::Condition | OpenPart::Block) => Some(MayFollow::Statement),
            _ => Some(MayFollow::Operator),
        }
    }
}
