//! Version history of Hermes Agent's memory files and skills.

pub mod home;
mod platform;
