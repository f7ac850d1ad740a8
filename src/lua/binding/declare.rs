//! The one declaration of a Lua function. Its binding, its checks, its entry in the reference, its
//! editor stub and its example test all come from here.

use mlua::MultiValue;

use super::argument::{Answer, Argument, Arguments, Form};
use super::call::Call;
use crate::api::Context;
use crate::base::error::Result;
use crate::lua::runtime::fault::CallResult;

type FunctionBody = dyn Fn(&Call, Arguments) -> CallResult<MultiValue> + Send + Sync;

pub struct Declaration {
    pub name: &'static str,
    pub parameters: Vec<(String, Form)>,
    /// Each as a LuaLS type and a name.
    pub results: Vec<&'static str>,
    pub text: Text,
    pub body: Box<FunctionBody>,
}

/// A piece of the reference, in Markdown.
pub struct Text(pub std::borrow::Cow<'static, str>);

/// Makes a [`Text`] of a doc comment.
macro_rules! text {
    ($(#[doc = $line:literal])+) => {
        $crate::lua::binding::declare::Text(concat!($($line, "\n"),+).into())
    };
}

/// A function's entry in the reference.
pub struct Entry {
    /// Like `"Count(set) -> integer count"`. The types of its parameters come from its body.
    pub signature: &'static str,
    /// A sentence, a list of its arguments, and an example that runs as a test.
    pub text: Text,
}

/// Makes an [`Entry`] of a doc comment and a signature.
macro_rules! entry {
    ($(#[doc = $line:literal])+ $signature:literal) => {
        $crate::lua::binding::declare::Entry {
            signature: $signature,
            text: $crate::lua::binding::declare::text!($(#[doc = $line])+),
        }
    };
}

pub(crate) use entry;
pub(crate) use text;

/// A chapter of the reference.
pub struct Section {
    pub chapter: Chapter,
    /// `"dps"`, or a table within it.
    pub table: &'static str,
    pub functions: Vec<Declaration>,
}

/// What the reference says of a section as a whole.
pub struct Chapter {
    pub title: &'static str,
    pub introduction: Text,
    /// What its examples run between, if they need a set to be open or a frame to be drawn.
    pub setting: [&'static str; 2],
}

/// A function that has its description, and waits for its body.
pub struct Draft<'a> {
    section: &'a mut Section,
    signature: &'static str,
    text: Text,
}

impl Section {
    pub fn new(title: &'static str, introduction: Text) -> Self {
        Self::within(title, ["", ""], introduction)
    }

    /// One whose examples run between two pieces of Lua.
    pub fn within(title: &'static str, setting: [&'static str; 2], introduction: Text) -> Self {
        Self {
            chapter: Chapter { title, introduction, setting },
            table: "dps",
            functions: Vec::new(),
        }
    }

    pub fn add(&mut self, Entry { signature, text }: Entry) -> Draft<'_> {
        Draft { section: self, signature, text }
    }
}

impl Draft<'_> {
    /// A body that needs only the state machine.
    pub fn does<P: Parameters, R: Answer>(
        self,
        body: impl Fn(&mut Context, P) -> Result<R> + Send + Sync + 'static,
    ) {
        self.runs(move |call, parameters| Ok(body(&mut call.context(), parameters)?));
    }

    /// As [`Self::does`], for a body that cannot fail.
    pub fn sets<P: Parameters>(self, body: impl Fn(&mut Context, P) + Send + Sync + 'static) {
        self.does(move |dps, parameters| {
            body(dps, parameters);
            Ok(())
        });
    }

    pub fn runs<P: Parameters, R: Answer>(
        self,
        body: impl Fn(&Call, P) -> CallResult<R> + Send + Sync + 'static,
    ) {
        let (names, parameters) = self.name_parameters(P::forms());
        self.reads(parameters, move |call, mut arguments| {
            let parameters = P::read(&mut arguments, &names)?;
            let mut results = arguments.finish()?;
            body(call, parameters)?.push(&mut results);
            Ok(results)
        });
    }

    // This and `finish` stay out of line, or each function would have a copy.
    #[inline(never)]
    fn name_parameters(&self, forms: Vec<Form>) -> (Vec<&'static str>, Vec<(String, Form)>) {
        let list = self.signature.split(['(', ')']).nth(1).unwrap_or_default();
        let names: Vec<_> = list.split(", ").filter(|name| !name.is_empty()).collect();
        assert_eq!(names.len(), forms.len(), "{} does not match its body", self.signature);
        let parameters = names.iter().map(ToString::to_string).zip(forms).collect();
        (names, parameters)
    }

    /// A body that reads its own arguments, for parameters that are known only at run time.
    pub fn reads(
        self,
        parameters: Vec<(String, Form)>,
        body: impl Fn(&Call, Arguments) -> CallResult<MultiValue> + Send + Sync + 'static,
    ) {
        self.finish(parameters, Box::new(body));
    }

    #[inline(never)]
    fn finish(self, parameters: Vec<(String, Form)>, body: Box<FunctionBody>) {
        let (call, results) = self.signature.split_once(" -> ").unwrap_or((self.signature, ""));
        self.section.functions.push(Declaration {
            name: call.split('(').next().unwrap_or(call),
            parameters,
            results: results.split(", ").filter(|result| !result.is_empty()).collect(),
            text: self.text,
            body,
        });
    }
}

/// No parameter, one, or a tuple of them.
pub trait Parameters: Sized {
    fn forms() -> Vec<Form>;

    fn read(arguments: &mut Arguments, names: &[&str]) -> Result<Self>;
}

impl<A: Argument> Parameters for A {
    fn forms() -> Vec<Form> {
        vec![A::form()]
    }

    fn read(arguments: &mut Arguments, names: &[&str]) -> Result<Self> {
        arguments.read(names[0])
    }
}

impl Parameters for () {
    fn forms() -> Vec<Form> {
        Vec::new()
    }

    fn read(_: &mut Arguments, _: &[&str]) -> Result<Self> {
        Ok(())
    }
}

macro_rules! tuples {
    ($(($($type:ident $index:tt),+))+) => {$(
        impl<$($type: Argument),+> Parameters for ($($type,)+) {
            fn forms() -> Vec<Form> {
                vec![$($type::form()),+]
            }

            #[inline]
            fn read(arguments: &mut Arguments, names: &[&str]) -> Result<Self> {
                Ok(($(arguments.read::<$type>(names[$index])?,)+))
            }
        }
    )+};
}

tuples!((A 0, B 1) (A 0, B 1, C 2) (A 0, B 1, C 2, D 3) (A 0, B 1, C 2, D 3, E 4));
