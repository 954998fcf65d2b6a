//! Strings and lists of tokens.

use fullpass_core::mappers::{
    IdfOptions, bag_of_words, deduplicate_tensor_per_row, document_frequency, idf, ngrams, tfidf,
    word_count,
};
use fullpass_core::ops::example::parse_example;
// Python finds functions by name, and another family splits tensors.
use fullpass_core::ops::text::{split as split_text, *};

super::family! {
    as_string(expr, option_ref[NumberFormat]),
    to_number(expr, option),
    hash_bucket(expr, expr, option),
    lower(expr, option),
    upper(expr, option),
    strip(expr, option),
    string_length(expr, option),
    substr(expr, expr, expr, option_ref[SubstrOptions]),
    join(expr_refs, option_ref[String]),
    reduce_join(expr, option_ref[String]),
    segment_join(expr, option_ref[String]),
    split_text(expr, option_ref[SplitOptions]),
    regex_full_match(expr, option_ref[String]),
    regex_replace(expr, option_ref[String], option_ref[String], option),
    unicode_decode(expr, option_ref[UnicodeOptions]),
    unicode_offsets(expr, option_ref[UnicodeOptions]),
    unicode_encode(expr, option_ref[UnicodeOptions]),
    unicode_script(expr),
    encode_base64(expr, option),
    decode_base64(expr),
    cross(expr_refs, option_ref[String]),
    cross_hashed(expr_refs, option_ref[CrossHash]),
    join_windows(expr, option_ref[NgramOptions]),
    ngrams(expr, option, option_ref[String]),
    bag_of_words(expr, option, option_ref[String]),
    deduplicate_tensor_per_row(expr),
    word_count(expr),
    tfidf(expr, expr, option),
    idf(expr, expr, option_ref[IdfOptions]),
    document_frequency(expr, expr),
    parse_example(expr, fields),
}
