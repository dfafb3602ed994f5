"""Call the Windows API. Of these modules, only `command_lines` can be imported on other systems."""
