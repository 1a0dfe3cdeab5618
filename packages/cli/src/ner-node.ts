// `backtag/ner` as Node imports it: it also opens models with a transformer, and finds a transformer by its name.
import { findPretrainedWith } from "@backtag/toolkit/pretrained";
import { findPretrained } from "./pretrained/find.js";

export * from "@backtag/toolkit";

findPretrainedWith(findPretrained);
