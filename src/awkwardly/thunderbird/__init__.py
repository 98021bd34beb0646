"""The Thunderbird add-on (in addon/), the program that it talks to, and installing the two."""
