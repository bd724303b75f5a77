//! What each model of recall measures. `bench/fit.py` fits the weights, and shows what each adds.

use super::model::{Features, Row};

/// The value of a feature that should beat any match by words. At 1, the fit's penalty on large
/// weights would not let it.
pub const OUTRIGHT: f32 = 4.0;

macro_rules! features {
    ($(#[$about:meta])* $model:ident in $row:ident {
        $($(#[$doc:meta])* $feature:ident = $name:literal,)*
    }) => {
        $(#[$about])*
        #[derive(Clone, Copy, PartialEq)]
        pub enum $model {
            $($(#[$doc])* $feature,)*
        }

        impl Features for $model {
            const NAMES: &[&str] = &[$($name),*];

            fn place(self) -> usize {
                self as usize
            }
        }

        pub type $row = Row<$model, { $model::NAMES.len() }>;
    };
}

features! {
    /// Of a file. One reads the whole message, unless its name ends in `title` or `prose`.
    Feature in Values {
        /// BM25 of the whole file.
        Text = "text",
        /// The weight of the terms in its path.
        Path = "path",
        /// BM25 of its best symbol, which inherits the terms of its class's name and of the path.
        SymbolTitle = "symbol-title",
        SymbolProse = "symbol-prose",
        /// The weight of the terms in one symbol's name.
        Name = "name",
        /// The weight of the terms anywhere in one outermost symbol.
        ClassTitle = "class-title",
        /// Of many symbols, one matches by chance.
        SymbolCount = "symbol-count",
        /// It defines identifiers of the message, each shared among the files that do.
        Defines = "defines",
        /// The title is little more than a name that it defines, however that is written.
        DefinesTitle = "defines-title",
        /// The message gives its path or name.
        Named = "named",
        NamedTitle = "named-title",
        /// It is in a stack trace: the deeper, the more.
        Frame = "frame",
        /// The same, when the message says little else.
        FrameAlone = "frame-alone",
        /// It holds a phrase or an error message that is quoted.
        Quoted = "quoted",
        /// The same, when the message is one line, and so asks about that.
        QuotedAlone = "quoted-alone",
        /// The best-matching source files import, call or inherit from it.
        UsedByMatch = "used-by-match",
        /// The best-matching tests are named after it.
        TestName = "test-name",
        IsTest = "is-test",
        IsDoc = "is-doc",
        IsExample = "is-example",
        IsOther = "is-other",
        /// A shell script, which more often runs the project's code than holds it.
        IsScript = "is-script",
        /// The title asks for its kind of file.
        AskedRole = "asked-role",
        /// A program wrote it.
        IsGenerated = "is-generated",
        /// The title has the words of its name.
        FileName = "file-name",
        /// Many source files use it.
        Hub = "hub",
        /// It changes together with the best matches.
        Linked = "learned",
        /// The commits whose messages match best changed it.
        MessageVote = "message-vote",
        /// The messages of its own commits match.
        MessageText = "message-text",
        /// It changed under a commit message, or after a prompt, with several of the same rare words.
        SaidBefore = "said-before",
        /// How lately it changed, an uncommitted change included.
        LastChange = "last-change",
        /// How much of the latest work went into it.
        ChangeRate = "change-rate",
        /// It matches the session's earlier prompts.
        EarlierWords = "earlier-words",
        /// It changes together with the session's files.
        SessionLinked = "session-linked",
        /// It uses the session's files, or they use it.
        SessionCode = "session-code",
        /// Its text holds the names of the session's files.
        SessionNames = "session-names",
        /// Its path is like theirs, or like the working folder's.
        SessionPath = "session-path",
        /// It is the test or the header of one of them, or the other way round.
        Twin = "twin",
        /// It is of the kind that the title asks for, and goes with the session's files.
        AskedCompanion = "asked-companion",
        /// Earlier sessions opened it.
        Habit = "habit",
        /// A file that the message attaches names it, or something that it defines.
        AttachedNamed = "attached-named",
        /// It matches such a file's words.
        AttachedWords = "attached-words",
    }
}

features! {
    /// Of a definition, beside the others in its file.
    Definition in DefinitionValues {
        /// BM25 of its own text.
        Text = "text",
        /// The weight of its terms that few others in the file have.
        Singular = "singular",
        /// The weight of the title's terms in its name.
        NameTitle = "name-title",
        /// How much of its name the message has.
        NameCover = "name-cover",
        /// The message has its very name.
        Named = "named",
        /// The title is little more than that.
        Asked = "asked",
        /// The message gives one of its lines.
        Cited = "cited",
        /// The name of the class around it matches.
        Class = "class",
        Lines = "lines",
        IsLong = "is-long",
        HasMembers = "has-members",
    }
}

features! {
    /// Of a message: how clearly it points at some code.
    Clarity in ClarityValues {
        Bias = "bias",
        /// It gives a file, attaches one that does, or quotes one exactly.
        Named = "named",
        /// It has one of the project's identifiers, or quotes its text.
        Identifier = "identifier",
        /// Its title is little more than a name that one of the best files defines.
        Defined = "defined",
        /// How much of it one of the best files accounts for, and so on.
        InAFile = "in-a-file",
        InASymbol = "in-a-symbol",
        InAName = "in-a-name",
        InAPath = "in-a-path",
        /// One name with its path has two of its words.
        Pair = "pair",
        ShareInNames = "share-in-names",
        /// Unless it is foreign, when that says nothing.
        ShareUnknown = "share-unknown",
        /// It is not English, and the project lacks many of its words.
        Foreign = "foreign",
        /// How much of such a message is in the project's names all the same.
        ForeignInNames = "foreign-in-names",
        Length = "length",
        /// It asks for docs, examples or configuration.
        AsksAside = "asks-aside",
        /// The best file is not source.
        LeadsAside = "leads-aside",
    }
}

features! {
    /// Of a turn: whether the agent will need one of the best files, and has not opened it.
    Need in NeedValues {
        Bias = "bias",
        /// How far the clarity's log-odds are below even, and above.
        Vague = "vague",
        Clear = "clear",
        /// How far they are below even, when the session has only just begun.
        VagueOpening = "vague-opening",
        /// How much of the message one earlier commit or prompt has too.
        SaidBefore = "said-before",
        /// The later in a session, the more the agent has already.
        TurnCount = "turn-count",
        /// The last turn edited something, so this one is likely about that.
        LastEdited = "last-edited",
        /// The share of the odds that the files named have.
        Lead = "lead",
        /// How much better its words fit an opened file than the files named.
        Opened = "opened",
        /// The share that files have which the session was told of before.
        Told = "told",
        /// These are the files' features of the same names, averaged by their odds.
        SymbolProse = "symbol-prose",
        SessionPath = "session-path",
        AskedCompanion = "asked-companion",
        Habit = "habit",
    }
}
