//! Hashing strings into buckets, with the hash functions that TensorFlow uses.

use serde::{Deserialize, Serialize};
use siphasher::sip::SipHasher24;

use super::each_string::{measure, text_type};
use super::{NumberFormat, as_string};
use crate::graph::{Kernel, Node, Operator, kernel, operands};
use crate::{DType, Expr, Result, Type, bail};

/// A hash function that gives the same value on every machine, for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum HashAlgorithm {
    /// [`fingerprint64`], as in `tf.strings.to_hash_bucket_fast`.
    #[default]
    Farmhash,
    /// SipHash-2-4 under this key, as in `tf.strings.to_hash_bucket_strong`.
    Siphash([i64; 2]),
    /// MurmurHash64A under TensorFlow's seed, as in `tf.strings.to_hash_bucket`.
    Murmur,
}

/// The hash of each string modulo `buckets`, a constant. An integer hashes as its decimal text.
pub fn hash_bucket(x: &Expr, buckets: &Expr, algorithm: HashAlgorithm) -> Result<Expr> {
    let text = if x.dtype().is_integer() { &as_string(x, &NumberFormat::default())? } else { x };
    Ok(Expr::apply(HashBucket { algorithm }, &[text, buckets])?.with_sparse(x.sparse().cloned()))
}

/// FarmHash's `Fingerprint64`.
#[inline]
pub fn fingerprint64(bytes: &[u8]) -> u64 {
    farmhash2::fingerprint64(bytes)
}

#[derive(Debug, Serialize, Deserialize)]
struct HashBucket {
    algorithm: HashAlgorithm,
}

#[typetag::serde(name = "hash_bucket")]
impl Operator for HashBucket {
    fn output_type(&self, inputs: &[Node]) -> Result<Type> {
        let [x, buckets] = operands(inputs)?;
        if let Some(buckets @ ..1) = buckets.as_integer("the number of hash buckets")? {
            bail!(Graph, "there must be at least one hash bucket, not {buckets}");
        }
        Ok(text_type("hashing", x)?.with_dtype(DType::Int64))
    }

    fn kernel(&self, inputs: &[Node], _: &Type) -> Result<Kernel> {
        let buckets = inputs[1].fitted_value()?.slice::<i64>()[0] as u64;
        match self.algorithm {
            HashAlgorithm::Farmhash => modulo(buckets, fingerprint64),
            HashAlgorithm::Siphash([first, second]) => {
                let hasher = SipHasher24::new_with_keys(first as u64, second as u64);
                modulo(buckets, move |bytes| hasher.hash(bytes))
            }
            HashAlgorithm::Murmur => modulo(buckets, murmur64),
        }
    }
}

fn modulo(buckets: u64, hash: impl Fn(&[u8]) -> u64 + Send + Sync + 'static) -> Result<Kernel> {
    kernel(move |inputs, out| measure(inputs[0], out, |bytes| (hash(bytes) % buckets) as i64))
}

/// The seed of TensorFlow's legacy hash, and the default key of its hashed crosses.
pub(super) const SEED: u64 = 0xDE_CAFC_AFFE;
const MULTIPLIER: u64 = 0xC6A4_A793_5BD1_E995;

/// TensorFlow's `FingerprintCat64`, which is MurmurHash64A of one word.
#[inline]
pub(super) fn chain_hashes(first: u64, second: u64) -> u64 {
    finish(absorb(first ^ MULTIPLIER, second))
}

fn murmur64(bytes: &[u8]) -> u64 {
    let (words, tail) = bytes.as_chunks::<8>();
    let start = SEED ^ (bytes.len() as u64).wrapping_mul(MULTIPLIER);
    let mut hash = words.iter().fold(start, |hash, &word| absorb(hash, u64::from_le_bytes(word)));
    if !tail.is_empty() {
        let word = tail.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        hash = (hash ^ word).wrapping_mul(MULTIPLIER);
    }
    finish(hash)
}

fn absorb(hash: u64, word: u64) -> u64 {
    let word = fold(word.wrapping_mul(MULTIPLIER)).wrapping_mul(MULTIPLIER);
    (hash ^ word).wrapping_mul(MULTIPLIER)
}

fn finish(hash: u64) -> u64 {
    fold(fold(hash).wrapping_mul(MULTIPLIER))
}

fn fold(value: u64) -> u64 {
    value ^ (value >> 47)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{Table, literal};
    use crate::{Strings, Tensor};

    /// From TensorFlow 2.21: a length, its fingerprint, and its strong (key 1, 2) and legacy
    /// buckets out of `i64::MAX`. Byte `i` of each string is `7 * i + 3`.
    const VECTORS: [(usize, u64, i64, i64); 13] = [
        (0, 11160318154034397263, 443797209252341628, 105434511174508092),
        (3, 4662423180930907492, 9177327969436154572, 5276484929406308779),
        (7, 5759834791111993764, 9025943913063140068, 1142397842043859391),
        (8, 907454142650066470, 5595368785662838408, 384654127350334882),
        (16, 9140634717936656744, 6903068344719091762, 5129953047346710616),
        (17, 14506534093795057959, 1875806742410322241, 7037566801403733717),
        (32, 11907377154618496232, 4448023962271419899, 1458650421252541103),
        (33, 14001582926318596329, 3019115255887851444, 2574933530128875931),
        (64, 389040666157116578, 8279897737059750575, 3945209722589307479),
        (65, 8638051931306504420, 6592589115820011266, 8278743160437407290),
        (128, 7379187116787024497, 2761584798031890898, 8132594031198021779),
        (192, 4590343427702585127, 7365612666765546870, 5539149426909079346),
        (256, 16298571597155337633, 3028436693849749789, 712669341504317127),
    ];

    #[test]
    fn hashes_as_tensorflow_does() {
        let (table, buckets) = (Table::default(), literal(json!(i64::MAX)));
        for (length, fingerprint, strong, legacy) in VECTORS {
            let bytes: Vec<u8> = (0..length).map(|index| (7 * index + 3) as u8).collect();
            let x = Expr::literal(&bytes[..]).unwrap();
            assert_eq!(fingerprint64(&bytes), fingerprint);
            table.check(hash_bucket(&x, &buckets, HashAlgorithm::Siphash([1, 2])), json!(strong));
            table.check(hash_bucket(&x, &buckets, HashAlgorithm::Murmur), json!(legacy));
        }
    }

    #[test]
    fn integers_and_dictionaries_hash_as_their_text() {
        let mut table = Table::default();
        let x = table.column("int64[*]?", json!([[-5, null], [70]]));
        let hash = |x: &Expr, buckets| hash_bucket(x, &literal(json!(buckets)), Default::default());
        let [a, b] = ["-5", "70"].map(|text| fingerprint64(text.as_bytes()) % 1000);
        table.check(hash(&x, 1000), json!([[a, null], [b]]));
        table.check_error(hash(&x, 0), "at least one hash bucket");

        let coded = Strings::from_iter(["70", "-5"]).with_codes(vec![1, 0, 1]);
        let coded = Node::constant(DType::String, Tensor::constant(coded, &[3])).unwrap();
        table.check(hash(&coded.into(), 1000), json!([a, b, a]));
    }
}
