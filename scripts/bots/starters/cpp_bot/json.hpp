// Just enough JSON for a bot. It trusts its input, since Fogline sends only valid JSON.
#pragma once

#include <cstdio>
#include <istream>
#include <string>
#include <vector>

struct Json {
  std::string text;               // Of a string.
  double number = 0;              // Of a number. True is 1.
  std::vector<Json> items;        // Of an array, or an object's values.
  std::vector<std::string> keys;  // Of an object, in the order of its values.
  bool exists = false;            // False for null, and for a key that is missing.

  const Json& operator[](const std::string& key) const {
    static const Json missing;
    for (size_t i = 0; i < keys.size(); i++) {
      if (keys[i] == key) return items[i];
    }
    return missing;
  }
};

// Reads what follows an opening quote. A \u escape is kept as it was written.
inline std::string read_string(std::istream& in) {
  const std::string letters = "bfnrt", meanings = "\b\f\n\r\t";
  std::string text;
  for (char c; in.get(c) && c != '"'; text += c) {
    if (c != '\\') continue;
    in.get(c);
    if (c == 'u') text += '\\';
    if (letters.find(c) != std::string::npos) c = meanings[letters.find(c)];
  }
  return text;
}

// Reads one value. At the end of the input, the result does not exist.
inline Json read_json(std::istream& in) {
  Json value;
  char first;
  if (!(in >> first)) return value;
  value.exists = first != 'n';
  if (first == '"') {
    value.text = read_string(in);
  } else if (first == '[' || first == '{') {
    for (char next; in >> next && next != ']' && next != '}';) {
      if (next != ',') in.unget();
      if (first == '{') {
        value.keys.push_back(read_json(in).text);
        in >> next;  // The colon.
      }
      value.items.push_back(read_json(in));
    }
  } else if (first == 't' || first == 'f' || first == 'n') {
    value.number = first == 't';
    in.ignore(first == 'f' ? 4 : 3);  // The rest of true, false or null.
  } else {
    in.unget() >> value.number;
  }
  return value;
}

inline std::string json_string(const std::string& text) {
  std::string json = "\"";
  for (unsigned char c : text) {
    char escape[7];
    std::snprintf(escape, sizeof escape, "\\u%04x", c);
    json += c < ' ' || c == '"' || c == '\\' ? escape : std::string(1, c);
  }
  return json + '"';
}

// Each field is a key and its value, which is JSON already.
using Fields = std::vector<std::pair<std::string, std::string>>;

inline std::string json_object(const Fields& fields) {
  std::string json;
  for (const auto& [key, value] : fields) {
    json += (json.empty() ? "" : ",") + json_string(key) + ":" + value;
  }
  return "{" + json + "}";
}
