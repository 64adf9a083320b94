//! Finds what a Rust file takes from outside its own layer. It reads tokens, so a path in a macro
//! counts, and one in a comment or a string does not.

use proc_macro2::{Delimiter, LexError, TokenStream, TokenTree};

pub enum Import {
    /// The name that follows the root of the file's own crate.
    Layer(String),
    /// The first name of any other path. It may be a crate's.
    Crate(String),
}

/// Gives each with its line. `depth` is how many modules deep the file is.
pub fn find(text: &str, depth: usize) -> Result<Vec<(usize, Import)>, LexError> {
    let mut found = Vec::new();
    scan(text.parse()?, depth, &mut found);
    Ok(found)
}

fn scan(stream: TokenStream, depth: usize, found: &mut Vec<(usize, Import)>) {
    let tokens: Vec<TokenTree> = stream.into_iter().collect();
    let mut at = 0;
    while let Some(token) = tokens.get(at) {
        if let TokenTree::Group(group) = token {
            let is_module = at >= 2 && is(&tokens[at - 2], "mod");
            scan(group.stream(), depth + usize::from(is_module), found);
            at += 1;
            continue;
        }
        if is(token, "use") {
            at += 1;
            continue;
        }

        let line = token.span().start().line;
        let (names, rest) = read_path(&tokens[at..]);
        let before = tokens[..at].iter().rfind(|earlier| !is(earlier, ":"));
        let is_in_use = before.is_some_and(|before| is(before, "use"));
        if names.len() > 1 || rest.is_some() || is_in_use {
            let imports = imports_of(&names, rest, depth);
            found.extend(imports.into_iter().map(|import| (line, import)));
        }
        // Each name but the last is followed by two colons.
        at += (names.len() * 3).saturating_sub(2).max(1);
    }
}

/// The names in the path that the tokens begin with, and the `{…}` or `*` that ends it, if any.
fn read_path(mut tokens: &[TokenTree]) -> (Vec<String>, Option<&TokenTree>) {
    let mut names = Vec::new();
    loop {
        match tokens {
            [TokenTree::Ident(name), first, second, rest @ ..]
                if is(first, ":") && is(second, ":") =>
            {
                names.push(name.to_string());
                tokens = rest;
            }
            [TokenTree::Ident(name), ..] => {
                names.push(name.to_string());
                return (names, None);
            }
            _ if names.is_empty() => return (names, None),
            _ => return (names, tokens.first()),
        }
    }
}

fn imports_of(names: &[String], rest: Option<&TokenTree>, depth: usize) -> Vec<Import> {
    let supers = names.iter().take_while(|name| *name == "super").count();
    let from_root = match names.first().map(String::as_str) {
        Some("crate") => &names[1..],
        Some("super") if supers == depth => &names[supers..],
        Some("super") | None => return Vec::new(),
        Some(name) => return vec![Import::Crate(name.into())],
    };
    match (from_root.first(), rest) {
        (Some(layer), _) => vec![Import::Layer(layer.clone())],
        (None, Some(TokenTree::Group(group))) if group.delimiter() == Delimiter::Brace => {
            let tokens: Vec<TokenTree> = group.stream().into_iter().collect();
            let firsts = tokens
                .split(|token| is(token, ","))
                .filter_map(<[_]>::first);
            firsts
                .map(|first| Import::Layer(first.to_string()))
                .collect()
        }
        (None, Some(glob)) => vec![Import::Layer(glob.to_string())],
        (None, None) => vec![Import::Layer("self".into())],
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(name) => name == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        TokenTree::Group(_) | TokenTree::Literal(_) => false,
    }
}
