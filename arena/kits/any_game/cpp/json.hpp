// This small JSON parser reads only the referee's messages, which are always valid.
#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

struct Json {
    std::string key;          // The value's key, if it is in an object.
    std::string text;         // A string's characters, or a number or a boolean as written.
    std::vector<Json> items;  // The items of an array or an object.

    static Json parse(const std::string& line) {
        const char* at = line.c_str();
        return read_value(at);
    }

    // A missing key reads as null. Inlining these readers at every call would add seconds to each build.
    [[gnu::noinline]] const Json& operator[](std::string_view name) const {
        static const Json missing;
        for (const Json& item : items) {
            if (item.key == name) return item;
        }
        return missing;
    }

    bool is_null() const { return null; }
    bool is_true() const { return text == "true"; }
    [[gnu::noinline]] int integer(int if_null = 0) const { return null ? if_null : std::stoi(text); }
    double number(double if_null = 0) const { return null ? if_null : std::stod(text); }

    [[gnu::noinline]] std::vector<int> integers() const {
        std::vector<int> numbers;
        for (const Json& item : items) numbers.push_back(item.integer());
        return numbers;
    }

private:
    bool null = true;

    // Find the next character that matters. In valid JSON, commas and colons can be skipped like spaces.
    static char peek(const char*& at) {
        at += std::strspn(at, " \t\r,:");
        return *at;
    }

    static std::string read_string(const char*& at) {
        constexpr std::string_view escapes = "bfnrt", characters = "\b\f\n\r\t";
        std::string result;
        for (++at; *at != '"'; ++at) {
            if (*at != '\\') {
                result += *at;
            } else if (*++at == 'u') {
                append_code_point(result, std::stoi(std::string(at + 1, 4), nullptr, 16));
                at += 4;
            } else {
                const std::size_t escape = escapes.find(*at);
                result += escape == escapes.npos ? *at : characters[escape];
            }
        }
        ++at;
        return result;
    }

    // Append a character in UTF-8. The referee never escapes one above U+FFFF.
    static void append_code_point(std::string& out, int code) {
        if (code >= 0x800) out += static_cast<char>(0xE0 | code >> 12);
        if (code >= 0x80) out += static_cast<char>(code >= 0x800 ? 0x80 | (code >> 6 & 0x3F) : 0xC0 | code >> 6);
        out += static_cast<char>(code >= 0x80 ? 0x80 | (code & 0x3F) : code);
    }

    static Json read_value(const char*& at) {
        Json json;
        json.null = false;
        const char first = peek(at);
        if (first == '"') {
            json.text = read_string(at);
        } else if (first == '{' || first == '[') {
            ++at;
            while (peek(at) != (first == '{' ? '}' : ']')) {
                const std::string name = first == '{' ? read_string(at) : "";
                json.items.push_back(read_value(at));
                json.items.back().key = name;
            }
            ++at;
        } else {
            json.text.assign(at, std::strcspn(at, " \t\r,]}"));
            json.null = json.text == "null";
            at += json.text.size();
        }
        return json;
    }
};
