"""Card payments: amounts against the merchant's, outliers clipped, addresses and e-mail domains parsed, a class weight."""

import tensorflow as tf
import tensorflow_transform as tft


def preprocessing_fn(inputs):
    amount = inputs["amount"]
    merchant = inputs["merchant"]
    signed_log = tf.sign(amount) * tf.math.log1p(tf.abs(amount))
    spread = tf.sqrt(tft.var(amount))
    octets = tf.strings.to_number(
        tf.strings.split(inputs["ip"], ".").to_tensor("0", shape=[None, 4]), tf.int64
    )
    address = tf.reduce_sum(octets * tf.constant([1 << 24, 1 << 16, 1 << 8, 1], tf.int64), axis=1)
    domain = tf.strings.regex_replace(tf.strings.lower(inputs["email"]), r"^[^@]*@?", "")
    hour = inputs["time"] // 3600 % 24
    label = tf.cast(inputs["is_fraud"], tf.float32)
    fraud_rate = tft.mean(label)
    return {
        "amount": tft.scale_by_min_max(signed_log, output_min=-1, output_max=1),
        "clipped": tf.clip_by_value(amount, tft.mean(amount) - spread, tft.mean(amount) + spread),
        "for_merchant": tft.scale_to_0_1_per_key(amount, merchant),
        "is_round": tf.cast(tf.equal(tf.math.floormod(amount, 10.0), 0), tf.int64),
        "subnet": tf.bitwise.right_shift(address, 8),
        "domain": tft.compute_and_apply_vocabulary(
            tf.where(tf.strings.length(domain) > 0, domain, "none"),
            frequency_threshold=2,
            num_oov_buckets=2,
        ),
        "at_night": tf.cast(tf.logical_or(hour < 6, hour >= 23), tf.int64),
        "abroad": tf.cast(tf.not_equal(inputs["card_country"], inputs["shop_country"]), tf.int64),
        "merchant_share": tft.estimated_probability_density(merchant, categorical=True),
        "weight": tf.where(label > 0, 0.5 / fraud_rate, 0.5 / (1 - fraud_rate)),
    }
