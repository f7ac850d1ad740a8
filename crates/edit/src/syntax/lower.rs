//! From the parser's tree to a [`Syntax`], with each name tied to its local.

use std::collections::HashMap;

use full_moon::ast::{self, BinOp, Field, FunctionArgs, Index, Prefix, Stmt, Suffix, UnOp, Var};
use full_moon::node::Node;
use full_moon::tokenizer::{TokenReference, TokenType};

use super::{Definition, Entry, Expression, Form, Kind, Local, Site, Statement, Syntax};
use crate::document::Span;
use crate::value::{Value, is_constant, unescaped};

#[derive(Default)]
struct Lowering {
    syntax: Syntax,
    /// The locals that are in scope, oldest first, and the same by name.
    visible: Vec<usize>,
    by_name: HashMap<String, Vec<usize>>,
    statement: Option<usize>,
    function: Option<usize>,
    blocks: usize,
}

pub fn chunk(block: &ast::Block, length: usize) -> Syntax {
    let mut lowering = Lowering::default();
    lowering.scoped(length, |own| own.block(block));
    lowering.syntax
}

fn span_of(token: &TokenReference) -> Span {
    token.token().start_position().bytes()..token.token().end_position().bytes()
}

fn enclosed(pair: &ast::span::ContainedSpan) -> Span {
    let (open, close) = pair.tokens();
    span_of(open).start..span_of(close).end
}

fn start_of(node: impl Node) -> usize {
    node.start_position().map_or(0, |position| position.bytes())
}

fn text_of(token: &TokenReference) -> String {
    token.token().to_string()
}

fn literal(token: &TokenReference) -> Expression {
    let hex = |text: &str| u64::from_str_radix(text.to_lowercase().strip_prefix("0x")?, 16).ok();
    let value = match (token.token_type(), &*text_of(token)) {
        (TokenType::Number { text }, _) => {
            text.parse().ok().or_else(|| Some(hex(text)? as f64)).map(Value::Number)
        }
        (TokenType::StringLiteral { literal, .. }, written) if written.starts_with('[') => {
            Some(Value::Text(literal.to_string()))
        }
        (TokenType::StringLiteral { literal, .. }, _) => Some(Value::Text(unescaped(literal))),
        (TokenType::Identifier { identifier }, _) => Some(Value::Text(identifier.to_string())),
        (_, "nil") => Some(Value::Nil),
        (_, word) => word.parse().ok().map(Value::Bool),
    };
    let kind = value.map_or(Kind::Operation(Vec::new()), Kind::Literal);
    Expression { span: span_of(token), kind }
}

fn indexed(table: Expression, key: Expression, end: usize) -> Expression {
    let span = table.span.start..end;
    let kind = match (&table.kind, &key.kind) {
        (Kind::Global(own), Kind::Literal(Value::Text(name)))
            if own == "dps" && is_constant(name) =>
        {
            Kind::Literal(match &**name {
                "TRUE" | "FALSE" => Value::Bool(name == "TRUE"),
                _ => Value::Text(name.clone()),
            })
        }
        _ => Kind::Index(Box::new([table, key])),
    };
    Expression { span, kind }
}

impl Lowering {
    /// The locals that `body` declares can be seen up to `end`.
    fn scoped(&mut self, end: usize, body: impl FnOnce(&mut Self)) {
        let outer = self.visible.len();
        body(self);
        for local in self.visible.drain(outer..) {
            let local = &mut self.syntax.locals[local];
            local.scope.end = end;
            self.by_name.get_mut(&local.name).and_then(Vec::pop);
        }
    }

    fn declare(&mut self, name: &TokenReference, definition: Definition) -> usize {
        let index = self.syntax.locals.len();
        self.visible.push(index);
        self.by_name.entry(text_of(name)).or_default().push(index);
        self.syntax.locals.push(Local {
            name: text_of(name),
            span: span_of(name),
            scope: span_of(name),
            definition,
            function: self.function,
            uses: Vec::new(),
        });
        index
    }

    fn block(&mut self, block: &ast::Block) {
        self.blocks += 1;
        let number = self.blocks;
        for statement in block.stmts() {
            self.add_statement(start_of(statement), number, |own| own.statement(statement));
        }
        if let Some(last) = block.last_stmt() {
            self.add_statement(start_of(last), number, |own| match last {
                ast::LastStmt::Return(last) => {
                    let end = own.list(last.returns()).last().map(|value| value.span.end);
                    (Form::Return, end.unwrap_or(span_of(last.token()).end))
                }
                other => (Form::Return, other.end_position().map_or(0, |end| end.bytes())),
            });
        }
    }

    /// `lower` gives its form and its end.
    fn add_statement(
        &mut self,
        start: usize,
        block: usize,
        lower: impl FnOnce(&mut Self) -> (Form, usize),
    ) {
        let index = self.syntax.statements.len();
        let parent = self.statement.replace(index);
        let unfinished = Statement { span: start..start, form: Form::Other, parent, block };
        self.syntax.statements.push(unfinished);
        let (form, end) = lower(self);
        self.syntax.statements[index] = Statement { span: start..end, form, parent, block };
        self.statement = parent;
    }

    fn statement(&mut self, statement: &Stmt) -> (Form, usize) {
        let end = statement.end_position().map_or(0, |end| end.bytes());
        match statement {
            Stmt::FunctionCall(call) => {
                let end = self.suffixed(call.prefix(), call.suffixes()).span.end;
                return (Form::Call(self.syntax.sites.len() - 1), end);
            }
            Stmt::LocalAssignment(local) => return self.locals(local, end),
            Stmt::Assignment(assignment) => {
                let values = self.list(assignment.expressions());
                for variable in assignment.variables() {
                    let variable = self.variable(variable);
                    self.assign(&variable);
                }
                return (Form::Other, values.last().map_or(end, |last| last.span.end));
            }
            Stmt::Do(body) => {
                self.scoped(end, |own| own.block(body.block()));
                return (Form::Do, end);
            }
            Stmt::LocalFunction(function) => {
                let local = self.declare(function.name(), Definition::Varying);
                let body = self.function(start_of(statement), function.body());
                self.syntax.locals[local].definition = Definition::Expression(body);
            }
            Stmt::FunctionDeclaration(function) => {
                let names = function.name().names();
                let first = names.iter().next().map(|name| self.name(name));
                first.iter().filter(|_| names.len() == 1).for_each(|own| self.assign(own));
                self.function(start_of(statement), function.body());
            }
            other => self.control(other, end),
        }
        (Form::Other, end)
    }

    fn control(&mut self, statement: &Stmt, end: usize) {
        let mut branch = |heads: Vec<&ast::Expression>, names: Vec<&TokenReference>, block| {
            self.list(heads);
            self.scoped(end, |own| {
                names.into_iter().for_each(|name| _ = own.declare(name, Definition::Varying));
                own.block(block);
            });
        };
        match statement {
            Stmt::If(choice) => {
                branch(vec![choice.condition()], vec![], choice.block());
                for other in choice.else_if().into_iter().flatten() {
                    branch(vec![other.condition()], vec![], other.block());
                }
                choice.else_block().into_iter().for_each(|block| branch(vec![], vec![], block));
            }
            Stmt::While(own) => branch(vec![own.condition()], vec![], own.block()),
            Stmt::NumericFor(own) => {
                let heads = [own.start(), own.end()].into_iter().chain(own.step());
                branch(heads.collect(), vec![own.index_variable()], own.block());
            }
            Stmt::GenericFor(own) => branch(
                own.expressions().iter().collect(),
                own.names().iter().collect(),
                own.block(),
            ),
            Stmt::Repeat(repeat) => self.scoped(end, |own| {
                own.block(repeat.block());
                own.expression(repeat.until());
            }),
            _ => {}
        }
    }

    fn assign(&mut self, variable: &Expression) {
        if let Kind::Local(local) = variable.kind {
            self.syntax.locals[local].definition = Definition::Varying;
        }
    }

    fn locals(&mut self, local: &ast::LocalAssignment, end: usize) -> (Form, usize) {
        let values = self.list(local.expressions());
        let last_call = match values.last() {
            Some(Expression { kind: Kind::Call(site), .. }) => Some(*site),
            _ => None,
        };
        for (index, name) in local.names().iter().enumerate() {
            let definition = match (values.get(index), last_call) {
                (Some(value), _) => Definition::Expression(value.clone()),
                (None, Some(site)) => Definition::Result(site, index + 1 - values.len()),
                (None, None) => Definition::Varying,
            };
            self.declare(name, definition);
        }
        let form = last_call.filter(|_| values.len() == 1).map_or(Form::Other, Form::Naming);
        (form, values.last().map_or(end, |last| last.span.end))
    }

    fn function(&mut self, start: usize, body: &ast::FunctionBody) -> Expression {
        let span = start..span_of(body.end_token()).end;
        let index = self.syntax.functions.len();
        self.syntax.functions.push(span.clone());
        let outer = self.function.replace(index);
        self.scoped(span.end, |own| {
            for (number, parameter) in body.parameters().iter().enumerate() {
                if let ast::Parameter::Name(name) = parameter {
                    own.declare(name, Definition::Parameter(number));
                }
            }
            own.block(body.block());
        });
        self.function = outer;
        Expression { span, kind: Kind::Function(index) }
    }

    fn list<'a>(&mut self, list: impl IntoIterator<Item = &'a ast::Expression>) -> Vec<Expression> {
        list.into_iter().map(|own| self.expression(own)).collect()
    }

    fn expression(&mut self, expression: &ast::Expression) -> Expression {
        use ast::Expression::*;
        match expression {
            Number(token) | String(token) | Symbol(token) => literal(token),
            Var(variable) => self.variable(variable),
            FunctionCall(call) => self.suffixed(call.prefix(), call.suffixes()),
            Function(function) => self.function(start_of(expression), function.body()),
            TableConstructor(table) => self.table(table),
            Parentheses { contained, expression } => Expression {
                span: enclosed(contained),
                kind: Kind::Either(vec![self.expression(expression)]),
            },
            UnaryOperator { unop, expression } => {
                let operand = self.expression(expression);
                let span = span_of(unop.token()).start..operand.span.end;
                let kind = match (unop, &operand.kind) {
                    (UnOp::Minus(_), Kind::Literal(Value::Number(number))) => {
                        Kind::Literal(Value::Number(-number))
                    }
                    _ => Kind::Operation(vec![operand]),
                };
                Expression { span, kind }
            }
            BinaryOperator { lhs, binop, rhs } => {
                let sides = self.list([&**lhs, rhs]);
                let span = sides[0].span.start..sides[1].span.end;
                let is_choice = matches!(binop, BinOp::And(_) | BinOp::Or(_));
                let kind = if is_choice { Kind::Either(sides) } else { Kind::Operation(sides) };
                Expression { span, kind }
            }
            other => {
                let start = start_of(other);
                Expression { span: start..start, kind: Kind::Operation(Vec::new()) }
            }
        }
    }

    fn table(&mut self, table: &ast::TableConstructor) -> Expression {
        let entry = |field: &Field| {
            let (key, value) = match field {
                Field::NameKey { key, value, .. } => (literal(key).literal(), &**value),
                Field::ExpressionKey { key, value, .. } => {
                    (Some(self.expression(key).literal().unwrap_or_default()), &**value)
                }
                Field::NoKey(value) => (None, value),
                _ => return None,
            };
            let value = self.expression(value);
            Some(Entry { key, span: start_of(field)..value.span.end, value })
        };
        let entries = table.fields().iter().filter_map(entry).collect();
        Expression { span: enclosed(table.braces()), kind: Kind::Table(entries) }
    }

    fn name(&mut self, token: &TokenReference) -> Expression {
        let name = text_of(token);
        let kind = match self.by_name.get(&name).and_then(|locals| locals.last()) {
            Some(local) => {
                self.syntax.locals[*local].uses.push(span_of(token));
                Kind::Local(*local)
            }
            None => {
                self.syntax.globals.push(name.clone());
                Kind::Global(name)
            }
        };
        Expression { span: span_of(token), kind }
    }

    fn variable(&mut self, variable: &Var) -> Expression {
        match variable {
            Var::Name(name) => self.name(name),
            Var::Expression(own) => self.suffixed(own.prefix(), own.suffixes()),
            _ => Expression { span: 0..0, kind: Kind::Operation(Vec::new()) },
        }
    }

    fn suffixed<'a>(
        &mut self,
        prefix: &Prefix,
        suffixes: impl Iterator<Item = &'a Suffix>,
    ) -> Expression {
        let first = match prefix {
            Prefix::Name(name) => self.name(name),
            Prefix::Expression(expression) => self.expression(expression),
            _ => Expression { span: 0..0, kind: Kind::Operation(Vec::new()) },
        };
        suffixes.fold(first, |before, suffix| match suffix {
            Suffix::Index(Index::Dot { name, .. }) => {
                indexed(before, literal(name), span_of(name).end)
            }
            Suffix::Index(Index::Brackets { brackets, expression }) => {
                indexed(before, self.expression(expression), enclosed(brackets).end)
            }
            Suffix::Call(ast::Call::AnonymousCall(arguments)) => self.call(before, arguments),
            Suffix::Call(ast::Call::MethodCall(method)) => {
                let span = before.span.start..span_of(method.name()).end;
                self.call(Expression { span, kind: Kind::Operation(vec![before]) }, method.args())
            }
            _ => before,
        })
    }

    fn call(&mut self, callee: Expression, arguments: &FunctionArgs) -> Expression {
        let (arguments, parentheses) = match arguments {
            FunctionArgs::Parentheses { parentheses, arguments } => {
                (self.list(arguments), Some(enclosed(parentheses)))
            }
            FunctionArgs::String(text) => (vec![literal(text)], None),
            FunctionArgs::TableConstructor(table) => (vec![self.table(table)], None),
            _ => (Vec::new(), None),
        };
        let last = parentheses.as_ref().or(arguments.last().map(|only| &only.span));
        let span = callee.span.start..last.unwrap_or(&callee.span).end;
        self.syntax.sites.push(Site {
            span: span.clone(),
            callee,
            arguments,
            parentheses,
            statement: self.statement.unwrap_or_default(),
            function: self.function,
        });
        Expression { span, kind: Kind::Call(self.syntax.sites.len() - 1) }
    }
}
