//! What the grammar says about a node: how tightly it binds, and what its place allows.

use oxc_ast::AstKind as K;
use oxc_ast::ast::{BinaryOperator, Expression};
use oxc_syntax::precedence::{GetPrecedence, Precedence};

use super::tree::{Node, span_of};

impl<'a> Node<'a> {
    /// Parentheses and TypeScript's assertions, which leave no trace at run time.
    fn is_wrapper(self) -> bool {
        matches!(
            self.kind(),
            K::ParenthesizedExpression(_)
                | K::TSAsExpression(_)
                | K::TSSatisfiesExpression(_)
                | K::TSNonNullExpression(_)
                | K::TSTypeAssertion(_)
                | K::TSInstantiationExpression(_)
        )
    }

    /// The outermost wrapper around this node, or the node itself.
    pub fn wrapped(self) -> Self {
        self.lineage().find(|node| !node.parent().is_wrapper()).unwrap_or(self)
    }

    /// The expression inside any wrappers that this node consists of.
    pub fn unwrapped(self) -> Self {
        let mut node = self;
        while node.is_wrapper()
            && let Some(inner) = node.children().find(|child| child.precedence().is_some())
        {
            node = inner;
        }
        node
    }

    /// `None` for a node that is not an expression.
    pub fn precedence(self) -> Option<Precedence> {
        Some(match self.kind() {
            K::SequenceExpression(_) => Precedence::Comma,
            K::YieldExpression(_) | K::AssignmentExpression(_) | K::ArrowFunctionExpression(_) => {
                Precedence::Assign
            }
            K::ConditionalExpression(_) => Precedence::Conditional,
            K::LogicalExpression(it) => it.operator.precedence(),
            K::BinaryExpression(it) => it.operator.precedence(),
            K::PrivateInExpression(_) | K::TSAsExpression(_) | K::TSSatisfiesExpression(_) => {
                Precedence::Compare
            }
            K::UnaryExpression(_) | K::AwaitExpression(_) | K::TSTypeAssertion(_) => {
                Precedence::Prefix
            }
            K::UpdateExpression(_) => Precedence::Postfix,
            // What follows these joins them instead of applying to their value.
            K::ChainExpression(_) => Precedence::New,
            K::NewExpression(it) if span_of(&it.callee).end == it.span.end => Precedence::New,
            K::Function(it) if it.is_expression() => Precedence::Member,
            K::Class(it) if it.is_expression() => Precedence::Member,
            K::NewExpression(_)
            | K::CallExpression(_)
            | K::ImportExpression(_)
            | K::TaggedTemplateExpression(_)
            | K::StaticMemberExpression(_)
            | K::ComputedMemberExpression(_)
            | K::PrivateFieldExpression(_)
            | K::TSNonNullExpression(_)
            | K::TSInstantiationExpression(_)
            | K::ParenthesizedExpression(_)
            | K::IdentifierReference(_)
            | K::ThisExpression(_)
            | K::ImportMeta(_)
            | K::NewTarget(_)
            | K::ArrayExpression(_)
            | K::ObjectExpression(_)
            | K::TemplateLiteral(_)
            | K::JSXElement(_)
            | K::JSXFragment(_) => Precedence::Member,
            kind if kind.is_literal() => Precedence::Member,
            _ => return None,
        })
    }

    /// Whether an expression that binds this tightly can take this node's place unparenthesised.
    pub fn has_room_for(self, precedence: Precedence) -> bool {
        let operand = |operator: Precedence, left: &Expression| {
            precedence > operator || (precedence == operator && self.is(left))
        };
        match self.parent().kind() {
            K::LogicalExpression(it) => {
                let logical = Precedence::NullishCoalescing..=Precedence::LogicalAnd;
                let mixes = it.operator.is_coalesce() != (precedence == *logical.start());
                !(mixes && logical.contains(&precedence))
                    && operand(it.operator.precedence(), &it.left)
            }
            K::BinaryExpression(it) if it.operator == BinaryOperator::Exponential => {
                let least =
                    if self.is(&it.left) { Precedence::Postfix } else { it.operator.precedence() };
                precedence >= least
            }
            K::BinaryExpression(it) => operand(it.operator.precedence(), &it.left),
            K::ConditionalExpression(it) if self.is(&it.test) => {
                precedence > Precedence::Conditional
            }
            K::PrivateInExpression(_) | K::TSAsExpression(_) | K::TSSatisfiesExpression(_) => {
                precedence > Precedence::Compare
            }
            K::UnaryExpression(_) | K::AwaitExpression(_) | K::TSTypeAssertion(_) => {
                precedence >= Precedence::Prefix
            }
            K::Class(_) => precedence >= Precedence::New,
            _ if self.parent().head() == Some(self) => precedence >= Precedence::Call,
            K::ParenthesizedExpression(_)
            | K::ExpressionStatement(_)
            | K::ReturnStatement(_)
            | K::IfStatement(_)
            | K::WhileStatement(_)
            | K::ForStatement(_) => true,
            _ => precedence > Precedence::Comma,
        }
    }

    /// What a member access, call or the like applies to: the `a.b` of `a.b()`.
    pub fn head(self) -> Option<Self> {
        let is_link = self.kind().is_member_expression_kind()
            || matches!(
                self.kind(),
                K::CallExpression(_)
                    | K::NewExpression(_)
                    | K::TaggedTemplateExpression(_)
                    | K::TSNonNullExpression(_)
                    | K::TSInstantiationExpression(_)
            );
        self.child(0).filter(|_| is_link)
    }

    /// Whether this link of a chain is written with `?.`.
    pub fn is_optional(self) -> bool {
        match self.kind() {
            K::CallExpression(it) => it.optional,
            kind => kind.as_member_expression_kind().is_some_and(|it| it.optional()),
        }
    }

    pub fn is_function(self) -> bool {
        matches!(self.kind(), K::Function(_) | K::ArrowFunctionExpression(_))
    }

    pub fn is_statement_list(self) -> bool {
        matches!(
            self.kind(),
            K::Program(_)
                | K::BlockStatement(_)
                | K::FunctionBody(_)
                | K::StaticBlock(_)
                | K::SwitchCase(_)
                | K::TSModuleBlock(_)
        )
    }

    /// The offset after the colon of this `case` or `default`.
    pub fn case_label_end(self) -> u32 {
        let before_colon = match self.child(0).filter(|test| test.precedence().is_some()) {
            Some(test) => test.span(),
            None => self.tree.token(self.span().start, "default"),
        };
        self.tree.token(before_colon.end, ":").end
    }

    /// Whether this node is the key of a property or class member, computed or not.
    pub fn is_key(self) -> bool {
        match self.parent().kind() {
            K::ObjectProperty(it) => self.is(&it.key),
            K::BindingProperty(it) => self.is(&it.key),
            K::AssignmentTargetPropertyProperty(it) => self.is(&it.name),
            K::MethodDefinition(it) => self.is(&it.key),
            K::PropertyDefinition(it) => self.is(&it.key),
            K::AccessorProperty(it) => self.is(&it.key),
            _ => false,
        }
    }

    /// Whether this is a statement that consists of `super(...)`.
    pub fn is_super_statement(self) -> bool {
        matches!(self.kind(), K::ExpressionStatement(it) if it.expression.is_super_call_expression())
    }

    /// The names of a plain path such as `a.b.c` or `import.meta.env`, joined by dots.
    pub fn path(self) -> Option<String> {
        let node = self.unwrapped();
        match node.kind() {
            K::IdentifierReference(it) => Some(it.name.to_string()),
            K::ThisExpression(_) => Some("this".into()),
            K::ImportMeta(_) => Some("import.meta".into()),
            K::ChainExpression(_) => node.child(0)?.path(),
            K::StaticMemberExpression(it) => {
                Some(format!("{}.{}", node.head()?.path()?, it.property.name))
            }
            K::PrivateFieldExpression(it) => {
                Some(format!("{}.{}", node.head()?.path()?, it.field.name))
            }
            _ => None,
        }
    }

    /// The path that this call or `new` expression invokes.
    pub fn callee_path(self) -> Option<String> {
        let invokes = matches!(self.kind(), K::CallExpression(_) | K::NewExpression(_));
        self.head().filter(|_| invokes)?.path()
    }

    /// Whether this node is the first argument of a call or `new` expression.
    pub fn is_first_argument(self) -> bool {
        let arguments = match self.parent().kind() {
            K::CallExpression(it) => &it.arguments,
            K::NewExpression(it) => &it.arguments,
            _ => return false,
        };
        arguments.first().is_some_and(|first| self.is(first))
    }
}
