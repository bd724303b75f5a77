// Each of these states a fact about public items, in code that compiles only while it is true.

/// `PATH: TYPE;` for a function, a method or a constant.
macro_rules! items {
    ($($item:path: $type:ty;)*) => { $(const _: $type = $item;)* };
}

/// `[BOUNDS] TYPE, ...`
macro_rules! implement {
    ([$($bounds:tt)*] $($type:ty),*) => {
        const _: () = {
            fn bounded<T: $($bounds)*>() {}
            fn _pin<'a>(_: &'a ()) { $(bounded::<$type>();)* }
        };
    };
}

/// `[BOUNDS] STRUCT { FIELD: TYPE, ... } ...` with every field, as a caller may build one.
macro_rules! structs {
    ($bounds:tt $($name:path { $($field:ident: $type:ty),* $(,)? })*) => {
        implement!($bounds $($name),*);
        $(const _: () = {
            fn _build<'a>(_: &'a (), ($($field,)*): ($($type,)*)) -> $name { $name { $($field),* } }
            fn _take<'a>(_: &'a (), $name { $($field),* }: $name) -> ($($type,)*) { ($($field,)*) }
        };)*
    };
}

/// `[BOUNDS] ENUM { VARIANT, VARIANT(TYPE), ... } ...` with every variant, as a caller may match them.
macro_rules! enums {
    ($bounds:tt $($name:path { $($variant:ident $(($type:ty))?),* $(,)? })*) => {
        implement!($bounds $($name),*);
        $(const _: () = {
            type It = $name;
            fn _any<T>() -> T { unreachable!() }
            fn _pin(it: It) -> It {
                match it { $(It::$variant { .. } => It::$variant $((_any::<$type>()))?),* }
            }
        };)*
    };
}

/// `[BOUNDS] |it: OWNER| it.PLACE => { FIELD: TYPE, ... }` for a struct that has no public name.
macro_rules! reachable {
    ([$($bounds:tt)*] |$it:ident: $owner:ty| $place:expr => { $($field:ident: $type:ty),* $(,)? }) => {
        const _: () = {
            fn bounded<T: $($bounds)*>(it: T) -> T { it }
            fn _pin<'a>(_: &'a (), $it: $owner) -> ($($type,)*) {
                let it = bounded($place);
                ($(it.$field,)*)
            }
        };
    };
}

/// `NAME = TYPE;`
macro_rules! aliases {
    ($($name:ty = $type:ty;)*) => { $(const _: fn($name) -> $type = |it| it;)* };
}
