//! Fetches the vocabulary. This is a build script, not an xtask, so that `cargo install` works.

use std::{env, fs, path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

const URL: &str = "https://huggingface.co/HuggingFaceTB/SmolLM2-135M-Instruct/resolve/\
                   12fd25f77366fa6b3b4b768ec3050bf629380bac/tokenizer.json";
const SHA_256: &str = "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c";
const LOCAL_COPY: &str = "CONTEXTLAB_VOCABULARY";

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed={LOCAL_COPY}");

    let json = match env::var(LOCAL_COPY) {
        Ok(path) => fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))?,
        Err(_) => download().with_context(|| {
            format!("cannot download {URL}; to build offline, set {LOCAL_COPY} to a copy of it")
        })?,
    };
    let digest = format!("{:x}", Sha256::digest(&json));
    ensure!(digest == SHA_256, "the vocabulary has SHA-256 {digest}, expected {SHA_256}");

    // Converting here spares every visitor the converter's size and time.
    let converted: serde_json::Value = tokenizers::canonicalize_str(&json)?.parse()?;
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("tokenizer.json"), converted.to_string())?;
    Ok(())
}

fn download() -> Result<String> {
    let agent = ureq::Agent::config_builder()
        .tls_config(TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build())
        .timeout_global(Some(Duration::from_secs(300)))
        .build()
        .new_agent();
    Ok(agent.get(URL).call()?.body_mut().read_to_string()?)
}
