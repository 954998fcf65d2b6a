"""The charges of each account, where nearly every row is of another."""

import fullpass as fp


def preprocessing_fn(inputs):
    account = fp.group_by(inputs["account"])
    return {
        "account": account.keys[0],
        "charges": account.count(),
        "total": account.sum(inputs["amount"]),
    }
