//! A guest that misbehaves on request, for the sandbox's tests. The build script compiles it.
//!
//! It reads `VERB OPERAND` from `/task`, tries that, and writes how it went to `/outcome`.

use std::net::{TcpListener, TcpStream, UdpSocket};
use std::{env, fs, hint, io};

fn main() -> io::Result<()> {
    let task = fs::read_to_string("/task")?;
    let (verb, operand) = task.split_once(' ').unwrap_or((&task, ""));
    let outcome = match verb {
        "read" => fs::read(operand).map(drop),
        "write" => fs::write(operand, "written by the probe"),
        "connect" => TcpStream::connect(operand).map(drop),
        "listen" => TcpListener::bind(operand).map(drop),
        "udp" => UdpSocket::bind(operand).map(drop),
        "surroundings" => match env::vars_os().count() + env::args_os().count() {
            0 => Err(io::ErrorKind::NotFound.into()),
            _ => Ok(()),
        },
        "allocate" => {
            let megabytes = operand.parse().map_err(io::Error::other)?;
            hint::black_box((0..megabytes).map(|_| vec![1u8; 1 << 20]).collect::<Vec<_>>());
            Ok(())
        }
        "overrun" => {
            let end = std::arch::wasm32::memory_size(0) << 16;
            let address = end.wrapping_add_signed(operand.parse().map_err(io::Error::other)?);
            // SAFETY: a read has no effect, unless the sandbox traps it.
            unsafe { (address as *const u8).read_volatile() };
            Ok(())
        }
        "spin" => loop {
            hint::black_box(());
        },
        _ => return Err(io::Error::other("unknown verb")),
    };
    fs::write("/outcome", if outcome.is_ok() { "allowed" } else { "refused" })
}
