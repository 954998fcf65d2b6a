//! The plain binary serves without Python. `tests/python/test_server.py` covers the rest.
#![cfg(unix)]

use std::error::Error;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use fullpass::functions::scale_to_0_1;
use fullpass::{Dataset, Engine, Inputs, Pipeline};

/// Ends the server even if its test fails.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

fn save_transform(folder: &Path) -> Result<(), Box<dyn Error>> {
    let preprocessing = |inputs: &Inputs| {
        let mut pipeline = Pipeline::default();
        pipeline.output("fare", &scale_to_0_1(&inputs.get("fare")?)?)?;
        Ok(pipeline)
    };
    let trips = folder.join("trips.csv");
    std::fs::write(&trips, "fare\n4\n12\n")?;
    let data = Dataset::open([trips.to_string_lossy()])?;
    let fitted = Engine::new(None)?.analyze(&preprocessing, &data, None)?;
    Ok(fullpass::save(&fitted, folder.join("graph"))?)
}

#[test]
fn answers_a_request_that_began_before_a_signal() -> Result<(), Box<dyn Error>> {
    const BODY: &str = r#"{"instances": [{"fare": 6}]}"#;
    let folder = tempfile::tempdir()?;
    save_transform(folder.path())?;
    for signal in ["TERM", "INT"] {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fullpass"));
        command.args(["serve", "graph", "--port", "0"]).current_dir(&folder);
        let (mut server, mut line) =
            (Running(command.stdout(Stdio::piped()).spawn()?), String::new());
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut line)?;

        let mut client = TcpStream::connect(line.trim().trim_start_matches("serving on http://"))?;
        let head = "POST /v1/transform HTTP/1.1\r\nHost: test\r\nExpect: 100-continue";
        write!(client, "{head}\r\nContent-Length: {}\r\n\r\n", BODY.len())?;
        // The go-ahead shows that the request has begun.
        client.read_exact(&mut [0])?;
        let kill = format!("kill -{signal} {}", server.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status()?.success());

        client.write_all(BODY.as_bytes())?;
        let response = std::io::read_to_string(client)?;
        assert!(response.ends_with(r#"{"instances":[{"fare":0.25}]}"#), "{response}");
        assert!(server.0.wait()?.success());
    }
    Ok(())
}
