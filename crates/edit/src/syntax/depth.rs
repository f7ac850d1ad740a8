//! The parser and its tree are recursive, and have no limit of their own.

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenType};

use crate::refusal::{Refusal, Result};

/// Brackets and blocks within one another.
const DEEPEST: usize = 32;
/// Operators, fields and calls that lead up to one token.
const LONGEST_CHAIN: usize = 250;

pub fn check(text: &str) -> Result<()> {
    let tokens = match Lexer::new(text, LuaVersion::lua54()).collect() {
        LexerResult::Ok(tokens) | LexerResult::Recovered(tokens, _) => tokens,
        LexerResult::Fatal(_) => Vec::new(),
    };
    // For each open bracket or block, the links of the expression that is under way in it.
    let mut chains = vec![0];
    let mut has_operand = false;
    for token in tokens.iter().filter(|token| !token.token_type().is_trivia()) {
        let last = chains.len() - 1;
        let followed_operand = std::mem::replace(&mut has_operand, true);
        match token.token_type() {
            TokenType::Symbol { symbol } => match symbol {
                Symbol::Nil | Symbol::True | Symbol::False | Symbol::Ellipsis => {}
                Symbol::RightParen | Symbol::RightBrace | Symbol::RightBracket => {
                    chains.truncate(last.max(1))
                }
                Symbol::End | Symbol::Until => chains.truncate(last.max(1)),
                other => {
                    has_operand = false;
                    chains[last] = if ends_expression(other) { 0 } else { chains[last] + 1 };
                    chains.extend(opens(other).then_some(0));
                }
            },
            // Two names in a row can only be the end of one statement and the start of the next.
            TokenType::Identifier { .. } if followed_operand => chains[last] = 0,
            TokenType::StringLiteral { .. } if followed_operand => chains[last] += 1,
            _ => {}
        }
        if chains.len() > DEEPEST || chains.iter().sum::<usize>() > LONGEST_CHAIN {
            let line = token.start_position().line();
            return Err(Refusal::Unreadable(format!("line {line} is nested too deeply")));
        }
    }
    Ok(())
}

fn ends_expression(symbol: &Symbol) -> bool {
    use Symbol::*;
    matches!(
        symbol,
        Comma | Semicolon | Equal | Local | Return | If | Then | Else | Do | Repeat | Goto | Break
    )
}

fn opens(symbol: &Symbol) -> bool {
    use Symbol::*;
    matches!(symbol, LeftParen | LeftBrace | LeftBracket | Function | Do | If | Repeat)
}
